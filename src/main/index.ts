import { app, dialog } from 'electron'
import { phrase, phraseOf } from '../shared/phrase.ts'
import { checkFromCommandLine } from './desktop/check-command.ts'
import { type CommandLine, parseCommandLine } from './desktop/command-line.ts'
import { usualDataFolder } from './desktop/data-folder.ts'
import { systemLanguage } from './desktop/desktop.ts'
import { createTranslate } from './desktop/language.ts'
import { print } from './desktop/print.ts'
import { claimInstance } from './desktop/single-instance.ts'
import { start } from './desktop/start.ts'

const EXIT = { done: 0, failed: 1, badUsage: 2 }

const translate = createTranslate(systemLanguage)

function exitWith(code: number, text: string): void {
  print(code === EXIT.done ? process.stdout : process.stderr, text)
  app.exit(code)
}

function failToStart(error: unknown): void {
  const text = translate(phraseOf(error))
  console.error(text)
  dialog.showErrorBox(translate(phrase('desktop:cannotStart')), text)
  app.exit(EXIT.failed)
}

function check(): void {
  checkFromCommandLine().then(
    (hasPassed) => app.exit(hasPassed ? EXIT.done : EXIT.failed),
    (error) => exitWith(EXIT.failed, translate(phraseOf(error))),
  )
}

function run(commandLine: CommandLine): void {
  if ('print' in commandLine) {
    const isHelp = commandLine.print === 'help'
    return exitWith(EXIT.done, isHelp ? translate(phrase('desktop:cli.help')) : app.getVersion())
  }
  app.setPath('userData', commandLine.dataDir || usualDataFolder(app.getPath('userData')))
  if ('check' in commandLine) return check()
  const { launch } = commandLine
  if (claimInstance(launch)) start(launch).catch(failToStart)
  else app.exit(EXIT.done)
}

try {
  run(parseCommandLine(process.argv.slice(1), process.cwd(), Boolean(process.defaultApp)))
} catch (error) {
  exitWith(EXIT.badUsage, translate(phraseOf(error)))
}
