import type { ParseError } from 'jsonc-parser'
import { ConfigError } from './config-files.ts'
import { parseYaml } from './yaml.ts'

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?(?:\*\/|$)/g

/** Lines keep their numbers. */
export const withoutComments = (text: string): string =>
  text.replaceAll(STRING_OR_COMMENT, (found) =>
    found.startsWith('"') ? found : found.replaceAll(/./g, ' '),
  )

/** The YAML parser's own words would send the person looking for a wrong indent. */
async function inTermsOfJson(text: string): Promise<ConfigError | undefined> {
  const { parse, printParseErrorCode } = await import('jsonc-parser')
  const errors: ParseError[] = []
  parse(text, errors, { allowTrailingComma: true })
  const [first] = errors
  if (!first) return undefined
  const what = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  return new ConfigError(text.slice(0, first.offset).split('\n').length, `Not valid JSON: ${what}`)
}

/** Parses JSON as people write it, with comments and trailing commas. */
export const parseJson = (text: string) =>
  parseYaml(withoutComments(text), 'core').catch(async (error: unknown) => {
    throw (await inTermsOfJson(text)) ?? error
  })
