// A text can show a .env file that is not on disk as it is shown: an old version in a diff, an
// attachment, a file in a container. Its lines are then judged as they stand in the text.
import { isEnvFile } from '../folder/kinds.ts'

const DIFF_HEADER = /^(?:diff (?:--git|--cc|--combined|-\w+) |\+\+\+ |--- )(.*)/
const DIFF_LINE = /^(?:[ +-]{1,2}|@@+ [^@]* @@+ ?)/
/** As grep prints it, after a revision if it is git's. */
const SEARCH_LINE = /^(?:[^\s:]+:)??([^\n:]{1,4096}):(?:\d+:)?(?=[\s#]*(?:export )?[\w.-]+ ?=)/
/** Strict, since other output may stand among these. */
const ENV_LINE =
  /^(?:\s*\d+\t|\d+[:-]|[<>] |[+-]|\^?[\da-f]{7,} .*?\d\) )?([ \t#]*(?:(?:export )?[A-Z][A-Z\d_]* ?=|[a-z][\w.]*=).*)/

export const fileNameOf = (path: string): string => path.split(/[\\/:]/).at(-1)!

const namesEnvFile = (paths: string): boolean =>
  paths.split(/["\s]+/).some((path) => isEnvFile(fileNameOf(path)))

/** The lines of .env files that a diff or a search shows. `mayBeOne` adds all that look like such. */
export function envLinesIn(text: string, mayBeOne: boolean): string {
  if (!mayBeOne && !/env|\.vars|secrets/i.test(text)) return ''
  const lines: string[] = []
  let isInEnvFile = false
  for (const line of text.split(/\r?\n/)) {
    const header = DIFF_HEADER.exec(line)?.[1]
    if (header !== undefined) {
      isInEnvFile = namesEnvFile(header) || (isInEnvFile && header.startsWith('/dev/null'))
      continue
    }
    const found = SEARCH_LINE.exec(line)
    if (line.startsWith('commit ')) isInEnvFile = false
    if (isInEnvFile && DIFF_LINE.test(line)) lines.push(line.replace(DIFF_LINE, ''))
    else if (found && isEnvFile(fileNameOf(found[1]!))) lines.push(line.slice(found[0].length))
    else if (mayBeOne) lines.push(ENV_LINE.exec(line)?.[1] ?? '')
  }
  return lines.join('\n')
}
