import { join } from 'node:path'
import { judge } from '../../../src/main/policy/policy.ts'
import { tempFolder } from '../../support/temp-folder.ts'

export const rule = (decision, match) => ({ decision, match })
export const prefix = (text) => ({ kind: 'command', words: text.split(' '), isExact: false })
export const group = (name) => ({ kind: 'group', name })
export const exact = (text) => ({ ...prefix(text), isExact: true })

export const commandIn = (cwd, command, more = {}) => ({
  kind: 'command',
  command,
  cwd,
  syntax: 'bash',
  confinement: 'sandboxed',
  ...more,
})

/** A folder and its policy. Commands are only judged here, never run. */
export function policyFor(files = {}) {
  const root = tempFolder(files)
  const dataDir = tempFolder()
  const base = { mode: 'ask', root, dataDir, readableRoots: [], rules: [] }
  return {
    root,
    dataDir,
    effect: (effect, context = {}) => judge([effect], { ...base, ...context }),
    path: (kind, name, context = {}) =>
      judge([{ kind, path: join(root, name) }], { ...base, ...context }),
    command: (line, context = {}, more = {}) =>
      judge([commandIn(root, line, more)], { ...base, ...context }),
  }
}

/** A table of command lines, one on each line, with `⏎` for a line break inside one. */
export const lines = ({ raw }) =>
  raw[0]
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('$\\{', '${'))
