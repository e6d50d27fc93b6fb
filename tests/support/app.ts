import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { AxeBuilder } from '@axe-core/playwright'
import { _electron, test as base, expect } from '@playwright/test'
import { homeVariables } from './home.ts'
import { findShell } from '../../src/main/shell/environment.ts'
import { providerVariables } from './provider-variables.ts'
import { ScriptedModel } from './scripted-model.ts'

export const projectRoot = join(import.meta.dirname, '..', '..')

// Only these reach the app, so that no test meets a real key, proxy or profile.
const INHERITED =
  /^(PATH|DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|System(Root|Drive)|windir|PATHEXT|ComSpec|TE?MP|Program(Files.*|Data))$/i

export const isWindows = process.platform === 'win32'

/** A folder for the agent to work in. */
export class Project {
  root

  constructor(root) {
    this.root = root
    mkdirSync(root, { recursive: true })
  }

  path = (name) => join(this.root, name)
  has = (name) => existsSync(this.path(name))
  read = (name) => readFileSync(this.path(name), 'utf8')

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), content)
  }

  /** Runs a script as the person, with the folder above as home. On Windows `bash` may be WSL's. */
  sh = (script) =>
    execFileSync(findShell().path, ['--norc', '-ec', script], {
      cwd: this.root,
      env: appEnvironment(dirname(this.root)),
      encoding: 'utf8',
    })
}

/** The real app, as a person meets it. */
export class App {
  electron
  page
  pid

  constructor(electron, page, pid?) {
    this.pid = pid
    this.electron = electron
    this.page = page
  }

  get chat() {
    return this.page.getByRole('log')
  }
  get tree() {
    return this.page.getByRole('tree')
  }
  get composer() {
    return this.page.getByRole('textbox', { name: /^(Message|消息)$/ })
  }
  get approval() {
    return this.page.getByRole('alertdialog')
  }

  get sidebar() {
    return this.page.getByRole('navigation', { name: /^(Conversations|对话)$/ })
  }
  get dialog() {
    return this.page.getByRole('dialog')
  }

  async send(message) {
    await this.composer.fill(message)
    await this.composer.press('Enter')
  }

  approve = () => this.#answer(/^(Approve|批准)/)

  /** Presses a key once the prompt is ready for one. */
  async answerByKey(key) {
    await expect(this.approval).toHaveAttribute('data-armed', 'true')
    const dialog = await this.approval.elementHandle()
    await this.page.keyboard.press(key)
    await dialog.waitForElementState('hidden')
  }

  async deny(reason?) {
    if (reason) await this.approval.getByRole('textbox', { name: /^(Reason|理由)/ }).fill(reason)
    await this.#answer(/^(Deny|拒绝)/)
  }

  /** Waits until the turn is over. */
  idle = () => expect(this.page.getByRole('button', { name: /^(Stop|停止)$/ })).toHaveCount(0)

  /** Clicks a command of src/shared/commands.ts in the native menu. */
  menu = (id) =>
    this.electron.evaluate(
      ({ Menu }, item) => Menu.getApplicationMenu().getMenuItemById(item).click(),
      id,
    )

  /** Windows puts CRLF on the clipboard. */
  clipboard = async () =>
    (await this.electron.evaluate(({ clipboard }) => clipboard.readText())).replaceAll('\r\n', '\n')

  /** Makes the native folder picker answer with this folder. */
  willPick = (folder) =>
    this.electron.evaluate(({ dialog }, picked) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [picked] })
    }, folder)

  resize = (width, height) =>
    this.electron.evaluate(
      ({ BrowserWindow }, size) =>
        BrowserWindow.getAllWindows()
          .find(({ webContents }) => !webContents.isOffscreen())
          .setSize(...size),
      [width, height],
    )

  /** What axe finds on the present screen, in the light theme and in the dark. */
  async violations() {
    const found = []
    for (const colorScheme of ['light', 'dark']) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
      // Legacy mode stays within the page; the other opens a second one, which Electron cannot.
      const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze()
      for (const { id, nodes } of violations) {
        found.push(...nodes.map(({ html }) => `${colorScheme}, ${id}: ${html.slice(0, 200)}`))
      }
    }
    await this.page.emulateMedia({ colorScheme: null, reducedMotion: null })
    return found
  }

  /** Quits without the question that a running turn would bring. */
  async quit() {
    await this.electron.evaluate(({ dialog }) => {
      dialog.showMessageBox = async () => ({ response: 0, checkboxChecked: false })
    })
    await this.electron.close()
  }

  async kill() {
    const closed = this.electron.waitForEvent('close')
    process.kill(this.pid, 'SIGKILL')
    await closed
  }

  async #answer(name) {
    const dialog = await this.approval.elementHandle()
    await this.approval.getByRole('button', { name }).click()
    await dialog.waitForElementState('hidden')
  }
}

export const appEnvironment = (home) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
  ...homeVariables(home),
  ...(process.platform !== 'win32' && { SHELL: '/bin/bash' }),
  LANG: 'en_US.UTF-8',
})

/** What makes macOS and Windows treat the app as Linux does by its environment alone. */
export function systemSwitches({ LANG }) {
  if (process.platform === 'linux') return []
  const language = `--lang=${LANG.split('.')[0].replace('_', '-')}`
  // A new home has no keychain, and macOS would wait for someone to make one.
  return process.platform === 'darwin' ? [language, '--use-mock-keychain'] : [language]
}

export async function launchApp({
  home,
  dataDir,
  model,
  folder,
  args = [],
  env = {},
  dialect = 'messages',
}) {
  const variables = { ...appEnvironment(home), ...providerVariables(model, dialect), ...env }
  const switches = [`--user-data-dir=${dataDir}`, ...systemSwitches(variables)]
  const electron = await _electron.launch({
    executablePath: process.env.ELECTRON_EXEC_PATH,
    args: [projectRoot, ...switches, ...args, ...(folder ? [folder] : [])],
    env: variables,
    colorScheme: null,
  })
  // On Windows, Playwright's own child is a shell around the app.
  const pid = isWindows ? await electron.evaluate(() => process.pid) : electron.process().pid
  return new App(electron, await electron.firstWindow(), pid)
}

export const test = base.extend({
  async home({}, use) {
    const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'countersign-e2e-')))
    // Windows names one of the person's folders only if it exists.
    for (const name of isWindows ? ['AppData/Roaming', 'AppData/Local', 'Downloads'] : [])
      mkdirSync(join(home, name), { recursive: true })
    await use(home)
    rmSync(home, { recursive: true, force: true, maxRetries: 10 })
  },
  project: ({ home }, use) => use(new Project(join(home, 'project'))),
  dataDir: ({ home }, use) => use(join(home, 'data')),

  async model({}, use) {
    const model = await ScriptedModel.start()
    await use(model)
    await model.close()
    expect(model.faults, 'histories that a real provider would reject').toEqual([])
  },

  /** Starts the app. Every start within one test has the same home and data folder. */
  async launch({ home, dataDir, project, model }, use) {
    const running = new Set()
    await use(async (options = {}) => {
      const app = await launchApp({ home, dataDir, model, folder: project.root, ...options })
      running.add(app)
      app.electron.on('close', () => running.delete(app))
      return app
    })
    for (const app of running) await app.quit()
  },

  /** Runs the command line to its end, as a second launch or `--help` does. */
  run: ({ home, dataDir }, use) =>
    use(async (args, env = {}) => {
      const switches = [projectRoot, '--no-sandbox', `--user-data-dir=${dataDir}`]
      const variables = { ...appEnvironment(home), ...env }
      const words = [...switches, ...systemSwitches(variables), ...args]
      const child = spawn(process.env.ELECTRON_EXEC_PATH, words, { cwd: home, env: variables })
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'exit'),
      ])
      // On Windows, Electron begins with an empty line.
      return { stdout: stdout.replace(/^\r\n/, ''), stderr, code }
    }),
  app: async ({ launch }, use) => use(await launch()),
})

export { expect, providerVariables }
