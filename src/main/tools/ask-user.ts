import { z } from 'zod'
import { defineTool } from './tool.ts'

const MAX_CHOICES = 8
const MAX_LENGTH = 4000

export const askUser = defineTool({
  name: 'ask_user',
  description:
    'Ask what only the user can decide, never for permission. They can also answer freely.',
  input: z.object({ question: z.string(), choices: z.array(z.string()).optional() }),
  aliases: { options: 'choices' },
  prepare({ question, choices: given = [] }, { ask }) {
    if (!ask) throw new Error('A sub-agent cannot ask the user. Put the question in your report.')
    const text = question.trim()
    const choices = [...new Set(given.map((choice) => choice.trim()).filter(Boolean))]
    if (!text) throw new Error('The question is empty.')
    if (choices.length > MAX_CHOICES) throw new Error(`Give at most ${MAX_CHOICES} choices.`)
    if ([text, ...choices].join('').length > MAX_LENGTH) {
      throw new Error(`Keep the question and its choices within ${MAX_LENGTH} characters.`)
    }
    return {
      effects: [],
      run: async ({ signal }) => ({ text: await ask({ text, choices }, signal) }),
    }
  },
})
