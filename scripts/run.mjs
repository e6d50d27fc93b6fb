// The entry of the npm scripts that set the machine up first. It runs on a bare Node 20.
import { delimiter, join } from 'node:path'
import { condaPrograms, hasConda } from './setup/conda.mjs'
import { ensureDependencies } from './setup/dependencies.mjs'
import { ensureElectron } from './setup/electron.mjs'
import { isOnPath, isRoot, npm, projectRoot, run, SetupError } from './setup/process.mjs'
import * as system from './setup/system.mjs'

const needsDisplay =
  process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY

/** @param {string[]} path */
const installed = (...path) => join(projectRoot, 'node_modules', ...path)
/** @param {string[]} command */
const onScreen = (command) =>
  needsDisplay ? ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24', ...command] : command

/** @param {string[][]} required */
function setUp(required = []) {
  system.ensureSystemPackages({
    required: [...system.ELECTRON_LIBRARIES, ...required],
    optional: [...system.SANDBOX, ...system.CHINESE_FONT],
  })
  ensureDependencies()
  const electron = ensureElectron()
  process.env.ELECTRON_EXEC_PATH = electron
  return electron
}

function setUpForTests() {
  const display = needsDisplay ? system.VIRTUAL_DISPLAY : []
  const electron = setUp([...system.SANDBOX, ...system.TEST_TOOLS, ...display])
  if (!isOnPath('pwsh') && hasConda()) {
    process.env.PATH = `${process.env.PATH}${delimiter}${condaPrograms('powershell')}`
  }
  return electron
}

/**
 * Runs a script on Electron's own Node, which is the one the app has and which reads TypeScript.
 * @param {string[]} command
 */
const runAsNode = (command) => run(command, { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' } })

/** @type {Record<string, (args: string[]) => void>} */
const tasks = {
  start(args) {
    const electron = setUp()
    npm(['run', 'build'])
    // Chromium refuses to start its sandbox as root.
    run([electron, projectRoot, ...(isRoot ? ['--no-sandbox'] : []), ...args], {
      cwd: process.env.INIT_CWD,
    })
  },
  dev(args) {
    setUp()
    const electronVite = installed('electron-vite', 'bin', 'electron-vite.js')
    const switches = isRoot ? ['--noSandbox'] : []
    run([process.execPath, electronVite, 'dev', '--watch', ...switches, '--', ...args])
  },
  unit(args) {
    runAsNode([setUpForTests(), installed('vitest', 'vitest.mjs'), 'run', ...args])
  },
  e2e(args) {
    setUpForTests()
    npm(['run', 'build'])
    run(onScreen([process.execPath, installed('@playwright', 'test', 'cli.js'), 'test', ...args]))
  },
  test() {
    setUpForTests()
    for (const script of ['lint', 'typecheck', 'test:unit', 'test:e2e']) npm(['run', script])
  },
}

const [name = '', ...args] = process.argv.slice(2)
try {
  const task = tasks[name]
  if (!task) throw new SetupError(`Unknown task "${name}". Known: ${Object.keys(tasks).join(', ')}`)
  task(args)
} catch (error) {
  if (!(error instanceof SetupError)) throw error
  console.error(error.message)
  process.exitCode = 1
}
