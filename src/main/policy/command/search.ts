import type { CommandEffect } from '../../../shared/effects.ts'
import { type Invocation, parseCommandLine } from './command-line.ts'
import { programName } from './options.ts'
import { workOf } from './work.ts'

const PASSES_ON = /^(find|xargs|env|time|timeout|(ba)?sh)$/

/** Git takes a hidden file for a changed one, and `tee` writes. */
function onlyReads(invocation: Invocation): boolean {
  const { words, redirects, inner } = invocation
  const name = programName(words[0])
  if (name === 'git' || name === 'tee') return false
  if (redirects.some(({ kind, target }) => kind !== 'reads' && !target.text.startsWith('/dev/')))
    return false
  const isWrapper =
    inner.length > 0 && PASSES_ON.test(name) && invocation.behaviour.files.every(isRead)
  return isWrapper || workOf(invocation, () => false) === 'reading'
}

const isRead = ({ action }: { action: string }): boolean => action === 'reads'

/** Whether a confined line does nothing but read files, as `grep -r` and `find | xargs cat` do. */
export async function isSearch(effect: CommandEffect): Promise<boolean> {
  const { confinement, isBackground, wasBlocked, inherited } = effect
  if (confinement !== 'sandboxed' && confinement !== 'read-only') return false
  if (isBackground || wasBlocked || inherited?.length) return false
  const { withInner, isParsed } = await parseCommandLine(effect)
  const readsFiles = withInner.some(({ behaviour }) => behaviour.files.some(isRead))
  return isParsed && readsFiles && withInner.every(onlyReads)
}
