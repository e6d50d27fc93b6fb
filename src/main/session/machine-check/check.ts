import { setTimeout as delay } from 'node:timers/promises'
import { CHECK_PARTS } from '../../../shared/machine-check.ts'
import type { CheckPart, MachineCheck, PartResult } from '../../../shared/machine-check.ts'
import { type Phrase, phrase, phraseOf } from '../../../shared/phrase.ts'
import { unlessAborted } from '../../files/abort.ts'
import type { Keyring } from '../../model/keys.ts'
import { removeFolder } from '../../shell/remove-folder.ts'
import type { Sandbox } from '../../shell/sandbox.ts'
import { anonymize } from './anonymize.ts'
import { guards, Leaking } from './guards.ts'
import * as parts from './parts.ts'
import { reportOn } from './report.ts'
import { ScratchProject } from './scratch-project.ts'

/** With the time for cleaning up, this makes a minute. One part that hangs leaves time for the rest. */
const LIMITS = { wholeMs: 54_000, partMs: 20_000 }
const CLOSING_MS = 4000

interface CheckOptions {
  /** The app's own. It is taken for absent if its guards fail, and for present again if they hold. */
  sandbox: Sandbox
  keyring: Keyring
  version?: string
  signal?: AbortSignal
  onProgress?: (results: PartResult[]) => void
  limits?: typeof LIMITS
}

function wordsFor(part: CheckPart, error: unknown): Phrase[] {
  const advice = phrase(`check:advice.${part}`)
  if (error instanceof Leaking)
    return [...error.guards.map((guard) => phrase(`check:leaks.${guard}`)), phrase('check:leaked')]
  const problem = phraseOf(error)
  // Why there is no sandbox or keyring comes with its own advice.
  const hasAdvice = error instanceof parts.Absent || problem.key.startsWith('shell:')
  return hasAdvice ? [problem] : [problem, advice]
}

async function anonymized({ key, params }: Phrase, scratch: string): Promise<Phrase> {
  const entries = Object.entries(params ?? {}).map(async ([name, value]) => [
    name,
    typeof value === 'string' ? await anonymize(value, scratch) : value,
  ])
  return params ? phrase(key, Object.fromEntries(await Promise.all(entries))) : phrase(key)
}

async function runParts(scratch: ScratchProject, options: CheckOptions): Promise<PartResult[]> {
  const { sandbox, keyring, onProgress, limits = LIMITS } = options
  const work: Record<CheckPart, (scratch: ScratchProject, signal: AbortSignal) => Promise<void>> = {
    ...parts,
    sandbox: () => guards(scratch, sandbox),
    keyring: () => parts.keyring(keyring),
  }
  const end = performance.now() + limits.wholeMs
  const results: PartResult[] = []
  for (const part of CHECK_PARTS) {
    const start = performance.now()
    const left = Math.floor(Math.min(limits.partMs, end - start))
    const timeout = left > 0 ? AbortSignal.timeout(left) : AbortSignal.abort()
    const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])])
    let found: Pick<PartResult, 'outcome' | 'words'> = { outcome: 'passed', words: [] }
    try {
      signal.throwIfAborted()
      await unlessAborted(work[part](scratch, signal), signal)
    } catch (error) {
      options.signal?.throwIfAborted()
      if (timeout.aborted) scratch.abandon()
      const words = timeout.aborted
        ? [phrase('check:problems.tooSlow'), phrase(`check:advice.${part}`)]
        : wordsFor(part, error)
      found = {
        outcome: error instanceof parts.Absent ? 'absent' : 'failed',
        words: await Promise.all(words.map((each) => anonymized(each, scratch.folder))),
      }
    }
    results.push({ part, ...found, ms: Math.round(performance.now() - start) })
    onProgress?.([...results])
  }
  return results
}

/** Tries on this machine what the app relies on, in a scratch folder and with no provider. */
export async function checkMachine(options: CheckOptions): Promise<MachineCheck> {
  // Among the shells' folders, so that the next start removes it if the app is killed meanwhile.
  const folder = options.sandbox.scratchFolder()
  let scratch: ScratchProject | undefined
  try {
    scratch = new ScratchProject(folder, options.keyring)
    const results = await runParts(scratch, options)
    return { results, report: reportOn(results, options.version) }
  } finally {
    const patience = delay(CLOSING_MS, undefined, { ref: false })
    await Promise.race([scratch?.engine.dispose().catch(() => {}), patience])
    await (scratch?.remove() ?? removeFolder(folder))
  }
}
