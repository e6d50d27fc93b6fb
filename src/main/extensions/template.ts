// The arguments and shell lines in a command or a skill.
import { quoteForBash } from '../shell/bash-script.ts'

const SHELL_LINE = /(?<=^|\s)!`([^`\n]+)`|^```!\n([^]*?)\n```/gm
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d)(?!\w|[.,]\d)/g
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g
const CLOSED_QUOTES = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/g

/** Spells words so that a shell takes them as text, wherever in a command they stand. */
function forShell(words: string[], before: string): string {
  const open = /['"]/.exec(before.replaceAll(CLOSED_QUOTES, ''))?.[0]
  if (!open) return words.map(quoteForBash).join(' ')
  return open + quoteForBash(words.join(' ')) + open
}

/** Shell lines are found before the arguments go in, so that an argument can never add one. */
export async function fillTemplate(
  source: string,
  given: string,
  run: (command: string) => Promise<string>,
): Promise<string> {
  const words = [...given.matchAll(WORD)].map((match) => match[1] ?? match[2] ?? match[3]!)
  // Claude Code counts from $0. Its earlier versions, Codex and opencode count from $1.
  const first = /\$0(?!\w|[.,]\d)|\$ARGUMENTS\[/.test(source) ? 0 : 1
  const fill = (text: string, isShell: boolean): string =>
    text.replaceAll(PLACEHOLDER, (whole, index?: string, number?: string, at = 0) => {
      const isAll = whole === '$ARGUMENTS'
      const word = words[index ? Number(index) : Number(number) - first]
      if (!isAll && word === undefined) return whole
      if (isShell) return forShell(isAll ? words : [word!], text.slice(0, at))
      return isAll ? given : word!
    })

  let filled = ''
  let at = 0
  for (const line of source.matchAll(SHELL_LINE)) {
    filled += fill(source.slice(at, line.index), false)
    filled += await run(fill(line[1] ?? line[2]!, true))
    at = line.index + line[0].length
  }
  return filled + fill(source.slice(at), false)
}
