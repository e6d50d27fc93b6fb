import { arch, release, type } from 'node:os'
import type { PartResult } from '../../../shared/machine-check.ts'
import { findShell } from '../../shell/environment.ts'
import { inEnglish } from '../../tools/english.ts'

function linesOf({ part, outcome, ms, words }: PartResult): string[] {
  const shown = outcome === 'failed' ? 'FAILED' : outcome
  const said = words.flatMap((each) => inEnglish(each).split('\n'))
  return [
    `${part.padEnd(9)}${shown.padEnd(8)}${(ms / 1000).toFixed(1)} s`,
    ...said.map((line) => `  ${line}`),
  ]
}

/** The text for a bug report. It is always in English, so that reports can be searched. */
export function reportOn(results: PartResult[], version = ''): string {
  const { electron, node } = process.versions
  const { locale } = Intl.DateTimeFormat().resolvedOptions()
  // The rest of a kernel's release can name its builder's company or machine.
  const system = `${type()} ${/^[\d.]*/.exec(release())?.[0]} ${arch()}`
  return [
    `Countersign ${version}`.trim() + ` (${electron ? `Electron ${electron}` : `Node ${node}`})`,
    `${system}, ${locale}, ${findShell().name}`,
    '',
    ...results.flatMap(linesOf),
  ].join('\n')
}
