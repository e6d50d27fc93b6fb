import { writeSync } from 'node:fs'
import { app, dialog } from 'electron'
import { phrase, phraseOf } from '../shared/phrase.ts'
import { type CommandLine, parseCommandLine } from './desktop/command-line.ts'
import { createTranslate, matchLanguage } from './desktop/language.ts'
import { claimInstance } from './desktop/single-instance.ts'
import { start } from './desktop/start.ts'

const EXIT = { done: 0, failed: 1, badUsage: 2 }

const translate = createTranslate(() => matchLanguage(app.getPreferredSystemLanguages()))

function exitWith(code: number, text: string): void {
  writeSync(code === EXIT.done ? process.stdout.fd : process.stderr.fd, `${text}\n`)
  app.exit(code)
}

function failToStart(error: unknown): void {
  const text = translate(phraseOf(error))
  console.error(text)
  dialog.showErrorBox(translate(phrase('desktop:cannotStart')), text)
  app.exit(EXIT.failed)
}

function run(commandLine: CommandLine): void {
  if ('print' in commandLine) {
    const isHelp = commandLine.print === 'help'
    return exitWith(EXIT.done, isHelp ? translate(phrase('desktop:cli.help')) : app.getVersion())
  }
  const { launch, dataDir } = commandLine
  if (dataDir) app.setPath('userData', dataDir)
  if (claimInstance(launch)) start(launch).catch(failToStart)
  else app.exit(EXIT.done)
}

try {
  run(parseCommandLine(process.argv.slice(1), process.cwd(), Boolean(process.defaultApp)))
} catch (error) {
  exitWith(EXIT.badUsage, translate(phraseOf(error)))
}
