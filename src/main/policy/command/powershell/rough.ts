import { homedir } from 'node:os'
import type { Script, SimpleCommand } from '../script.ts'
import type { Word } from '../words.ts'

const TOKEN = /(?:\$\{[^{}]*\}|'[^']*'|"[^"]*"|`[^]|[^\s;|&(){}'"<>,`])+|>>?|[;|&(){}\r\n]/g
const PLAIN = /^[a-z][\p{L}\p{N} ./\\:=_-]*$/iu
const HOME = /^(?:~|\$\{?(?:home|env:userprofile)\}?|%userprofile%)(?=\/|$)/i

function wordOf(token: string): Word {
  const text = token
    .replace(/['"`]/g, '')
    .replaceAll('\\', '/')
    .replace(HOME, () => homedir().replaceAll('\\', '/'))
    .replace(/^(?:\$env:systemdrive|%systemdrive%)/i, 'C:')
  return { text, isKnown: !/[$%]/.test(text), glob: /[*?]/.test(text) ? text : undefined }
}

/**
 * For text that PowerShell's parser has not read, such as what `cmd /c` is given. Cutting at the
 * separators is enough to find what is refused. Only one command of bare words counts as traced.
 */
export function readRoughly(source: string): Script {
  const commands: SimpleCommand[] = []
  let command: SimpleCommand | undefined
  let start = 0
  let previous = ''
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (/^[;|&(){}\r\n]$/.test(token) || token === '=') command = undefined
    else {
      if (!command) {
        command = { source: '', words: [], redirects: [], assigns: [], isGuessed: true }
        commands.push(command)
        start = index
      }
      command.source = source.slice(start, index + token.length)
      if (previous.startsWith('>')) {
        const kind = previous === '>' ? 'overwrites' : 'changes'
        if (token !== '$null') command.redirects.push({ kind, target: wordOf(token) })
      } else if (!token.startsWith('>')) command.words.push(wordOf(token))
    }
    previous = token
  }
  const isTraced = PLAIN.test(source.trim())
  return { statements: commands, isTraced, isParsed: isTraced }
}
