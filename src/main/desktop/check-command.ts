import { mkdirSync } from 'node:fs'
import { app } from 'electron'
import { countFailed, type PartResult } from '../../shared/machine-check.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { removeFolder } from '../shell/remove-folder.ts'
import { Sandbox } from '../shell/sandbox.ts'
import { chosenLanguage } from './desktop.ts'
import { createTranslate, type Translate } from './language.ts'
import { print } from './print.ts'
import { keyring } from './providers.ts'
import { Settings } from './settings.ts'

const MARKS = { passed: '+', failed: 'x', absent: '-' }

function showResult({ part, outcome, words }: PartResult, translate: Translate): void {
  const [name, said] = [`check:parts.${part}`, `check:outcomes.${outcome}`].map((key) =>
    translate(phrase(key)),
  )
  const details = words.flatMap((each) => translate(each).split('\n'))
  print(process.stderr, [`[${MARKS[outcome]}] ${name}: ${said}`, ...details].join('\n    '))
}

/**
 * `countersign --check`: progress on stderr, the report on stdout. It takes no part in the one
 * instance, so it also runs beside an open app. Resolves with whether all passed.
 */
export async function checkFromCommandLine(): Promise<boolean> {
  const dataDir = app.getPath('userData')
  const settings = new Settings(dataDir, () => {})
  const translate = createTranslate(() => chosenLanguage(settings.preferences))
  // The check's commands run in an engine of its own, so this sandbox opens no folder.
  const inventoryOf = (root: string): never => {
    throw new Error(`${root} is not open.`)
  }
  const sandbox = new Sandbox({ dataDir, inventoryOf })
  // An open app is using Chromium's files in the data folder.
  const profile = sandbox.scratchFolder()
  mkdirSync(profile, { recursive: true, mode: 0o700 })
  app.setPath('userData', profile)
  app.disableHardwareAcceleration()
  // Chromium's own complaints would stand between the lines.
  app.commandLine.appendSwitch('log-level', '3')
  try {
    await app.whenReady()
    app.dock?.hide()
    const interruption = new AbortController()
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
      process.on(signal, () => interruption.abort(new UserError('check:interrupted')))
    print(process.stderr, translate(phrase('check:intro')))
    const { checkMachine } = await import('../session/machine-check/check.ts')
    const { results, report } = await checkMachine({
      sandbox,
      keyring,
      version: app.getVersion(),
      signal: interruption.signal,
      onProgress: (soFar) => showResult(soFar.at(-1)!, translate),
    })
    const count = countFailed(results)
    const verdict = count > 0 ? phrase('check:failed', { count }) : phrase('check:passed')
    print(process.stderr, `\n${translate(verdict)}\n${translate(phrase('check:aboutReport'))}\n`)
    print(process.stdout, report)
    return count === 0
  } finally {
    await removeFolder(profile)
  }
}
