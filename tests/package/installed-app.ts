import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { chromium } from '@playwright/test'
import {
  App,
  appEnvironment,
  expect,
  isWindows,
  systemSwitches,
  test as base,
} from '../support/app.ts'
import { providerVariables } from '../support/provider-variables.ts'

export const isLinux = process.platform === 'linux'
export const isRoot = process.getuid?.() === 0

const FILES = { 'greeting.txt': '我是小明\n', 'notes/todo.txt': 'find the needle\n' }

/** Runs a program to its end, and returns what it printed. */
export async function sh([program, ...args], options = {}) {
  const start = (...how) => promisify(execFile)(...how, { maxBuffer: 64 << 20, ...options, shell })
  // On Windows, npm and the commands that it installs are .cmd files, which only a shell can start.
  const shell = isWindows && (program === 'npm' || program.endsWith('.cmd'))
  const line = [program, ...args].map((word) => (word === 'npm' ? word : `"${word}"`)).join(' ')
  const { stdout } = await (shell ? start(line, []) : start(program, args))
  return stdout
}

/** Has an installed command check the machine, with no display. It fails if any part does. */
export async function passCheck(command, home, variables = {}) {
  const env = { ...appEnvironment(home), DISPLAY: '', WAYLAND_DISPLAY: '', ...variables }
  const switches = ['--no-sandbox', `--user-data-dir=${join(home, 'checked')}`]
  const report = await sh([command, ...switches, ...systemSwitches(env), '--check'], { env })
  expect(report).toMatch(/shell +passed[^]*undo +passed/)
}

/** Hands a folder to the account `nobody`, and returns the options that start a process as it. */
export function asOrdinaryUser(home) {
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])))
  execFileSync('chown', ['-R', `${uid}:${gid}`, home])
  return { uid, gid }
}

/** A display of its own, which any account may use. */
async function startDisplay() {
  const screen = ['-screen', '0', '1600x1000x24']
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', ...screen])
  const [number] = await once(server.stdout, 'data')
  return { name: `:${parseInt(number)}`, server }
}

function debuggingAddress(child) {
  let said = ''
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      said += chunk
      const address = /DevTools listening on (\S+)\s/.exec(said)?.[1]
      if (address) resolve(address)
    })
    child.on('error', reject).on('close', () => reject(new Error(`It did not start:\n${said}`)))
  })
}

export const test = base.extend({
  async project({ project }, use) {
    for (const [name, content] of Object.entries(FILES)) project.write(name, content)
    await use(project)
  },

  async display({}, use) {
    const { name, server } = await startDisplay()
    await use(name)
    server.kill()
  },

  /** Starts an installed command. The fuses shut Playwright's launcher out, but not Chromium's port. */
  async start({ home, project, model, display }, use) {
    const stops = []
    await use(async (command, { env, ...user } = {}) => {
      const child = spawn(command, ['project', '--remote-debugging-port=0'], {
        cwd: home,
        env: { ...appEnvironment(home), ...providerVariables(model), DISPLAY: display, ...env },
        stdio: ['ignore', 'ignore', 'pipe'],
        ...user,
      })
      const exited = new Promise((resolve) => child.on('exit', resolve).on('error', resolve))
      const stop = () => {
        child.kill()
        return exited
      }
      stops.push(stop)
      const browser = await chromium.connectOverCDP(await debuggingAddress(child))
      const [context] = browser.contexts()
      const page = context.pages()[0] ?? (await context.waitForEvent('page'))
      const app = new App(null, page)
      await expect(app.tree, `the files of ${project.root}`).toBeVisible()
      return { app, browser, stop }
    })
    await Promise.all(stops.map((stop) => stop()))
  },
})

/** Whether Chromium has put the window's process into a process namespace of its own. */
export async function isWindowSandboxed(browser) {
  const session = await browser.newBrowserCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  const { id } = processInfo.find(({ type }) => type === 'renderer')
  const depthOf = (pid) =>
    /^NSpid:(.*)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1].split('\t').length
  return depthOf(id) > depthOf('self')
}

/** A turn that needs all that is packaged: node-pty, the sandbox, the .wasm files and the workers. */
export async function workAndUndo({ app, model, project }) {
  model.willCall('bash', { command: `echo made > made.txt; touch ../escaped.txt; echo $((6 * 7))` })
  model.willCall('read_file', { path: 'greeting.txt' })
  model.willCall('edit_file', { path: 'greeting.txt', old_text: '小明', new_text: '小郭' })
  model.willCall('grep', { pattern: 'needle|小郭' })
  model.willSay('All done.')

  await app.send('Do the work')
  await expect(app.approval).toContainText('made.txt')
  await app.approve()
  await expect(app.approval).toContainText('greeting.txt')
  await app.approve()
  await expect(app.chat).toContainText('All done.')
  await app.idle()

  const [command, , , search] = model.toolResults()
  expect(command.text).toContain('42')
  expect(project.read('made.txt')).toBe('made\n')
  expect(project.has('../escaped.txt'), 'a write outside the sandbox').toBe(false)
  expect(project.read('greeting.txt')).toBe('我是小郭\n')
  expect(search.text).toContain('find the needle')
  expect(search.text).toContain('我是小郭')

  await app.page.getByRole('button', { name: /^Undo turn/ }).click()
  await app.dialog.getByRole('button', { name: 'Undo 2 files' }).click()
  await expect.poll(() => project.read('greeting.txt')).toBe(FILES['greeting.txt'])
  await expect.poll(() => project.has('made.txt')).toBe(false)
}

/** The list reporter does not say why a test was skipped. */
export function skipIf(condition, reason) {
  if (condition) console.log(`Skipped: ${reason}`)
  test.skip(condition, reason)
}
