/** The environment that points the app at a scripted model. */
export const providerVariables = (model, dialect = 'messages') =>
  ({
    messages: { ANTHROPIC_API_KEY: 'test-key', ANTHROPIC_BASE_URL: model.url },
    chat: {
      OPENAI_API_KEY: 'test-key',
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_MODEL: 'scripted',
    },
    none: {},
  })[dialect]
