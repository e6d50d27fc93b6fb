import { parseYaml } from './yaml.ts'

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?(?:\*\/|$)/g

/** Lines keep their numbers. */
export const withoutComments = (text: string): string =>
  text.replaceAll(STRING_OR_COMMENT, (found) =>
    found.startsWith('"') ? found : found.replaceAll(/./g, ' '),
  )

/** Parses JSON as people write it, with comments and trailing commas. */
export const parseJson = (text: string) => parseYaml(withoutComments(text), 'core')
