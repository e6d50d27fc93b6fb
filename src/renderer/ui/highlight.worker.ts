import { createCssVariablesTheme, createHighlighterCoreSync } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { grammars } from './grammars.ts'
import type { HighlightJob, HighlightResult, Token } from './highlight.ts'

const MAX_LINE_LENGTH = 1000
/** A grammar's first line also compiles its patterns. Cut short, the line takes one wrong colour. */
const MAX_LINE_MS = 15_000

const theme = createCssVariablesTheme({ name: 'tokens', variablePrefix: '--code-' })
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
})

async function tokenize({ text, language }: HighlightJob): Promise<Token[][]> {
  await highlighter.loadLanguage(grammars[language])
  return highlighter
    .codeToTokensBase(text, {
      lang: language,
      theme,
      tokenizeMaxLineLength: MAX_LINE_LENGTH,
      tokenizeTimeLimit: MAX_LINE_MS,
    })
    .map((line) => line.map(({ content, color }) => ({ content, color })))
}

addEventListener('message', ({ data: job }: MessageEvent<HighlightJob>) => {
  const reply = (lines: Token[][]) => postMessage({ id: job.id, lines } satisfies HighlightResult)
  // Code that a grammar fails on is still readable without colours.
  tokenize(job).then(reply, () => reply([]))
})
