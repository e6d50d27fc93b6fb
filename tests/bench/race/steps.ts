import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { foundBy, pathOf, SEARCHES, sourceLine, sourceOf } from '../folders.ts'
import { times } from '../measure.ts'

/** One action, in no agent's words, and the proof that it was done. */
export interface Step {
  tool: 'bash' | 'read' | 'write' | 'edit' | 'glob' | 'grep'
  command?: string
  path?: string
  content?: string
  from?: string
  to?: string
  pattern?: string
  isDone(result: string, folder: string): boolean
}

const leaves = (path: string, content: string) => (_: string, folder: string) =>
  existsSync(join(folder, path)) && readFileSync(join(folder, path), 'utf8') === content
const lists = (search: number) => (result: string) =>
  foundBy(search).every((path) => result.includes(basename(path)))

// The quotes keep the answer out of the command's own text.
export const echo = (n: number): Step => ({
  tool: 'bash',
  command: `echo said"-"${n}.`,
  isDone: (result) => result.includes(`said-${n}.`),
})
/** It could change anything, for all that an agent knows. */
export const touch = (): Step => ({
  tool: 'bash',
  command: 'touch made',
  isDone: leaves('made', ''),
})
export const glob = (n: number): Step => ({
  tool: 'glob',
  pattern: `**/*.sort${n}.ts`,
  isDone: lists(n),
})
export const grep = (n: number): Step => ({
  tool: 'grep',
  pattern: `marker_${n}`,
  isDone: lists(n),
})
export const read = (n: number): Step => ({
  tool: 'read',
  path: pathOf(n),
  isDone: (result) => [0, 250, 499].every((line) => result.includes(sourceLine(n, line))),
})

export function write(n: number): Step {
  const [path, content] = [`src/added${n}.ts`, sourceOf(`added${n}`, 100)]
  return { tool: 'write', path, content, isDone: leaves(path, content) }
}

export function edit(n: number): Step {
  const from = sourceLine(n, 250)
  const to = from.replace('lookup', 'edited')
  return {
    tool: 'edit',
    path: pathOf(n),
    from,
    to,
    isDone: leaves(pathOf(n), sourceOf(n).replace(from, to)),
  }
}

export const flood = (n: number): Step => ({
  tool: 'bash',
  command: `yes ${'x'.repeat(99)} | head -c 50000000 && echo over > flood${n}`,
  isDone: leaves(`flood${n}`, 'over\n'),
})

/** It fits the marker lines, and gives an index nothing to look up. The app would stop at repeats. */
export const grepWithoutLiteral = (n: number): Step => ({
  tool: 'grep',
  pattern: String.raw`^\W{3}\w{8,${8 + n}}$`,
  isDone: (result) => times(SEARCHES, lists).every((isListed) => isListed(result)),
})

export const grepInVain = (n: number): Step => ({
  tool: 'grep',
  pattern: `absent_${n}`,
  isDone: (result) => !/m\d+\./.test(result),
})
