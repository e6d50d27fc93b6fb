// The entry of the npm scripts that set the machine up first. It runs on a bare Node 20.
import { delimiter, join, resolve } from 'node:path'
import { condaPrograms, hasConda } from './setup/conda.mjs'
import { ensureDependencies } from './setup/dependencies.mjs'
import { ensureElectron } from './setup/electron.mjs'
import { lacksDisplay, launch, withSandboxSettled } from './setup/launch.mjs'
import { ensureMatrixTools } from './setup/matrix.mjs'
import {
  isBuilt,
  isOnPath,
  npm,
  ON_STDERR,
  projectRoot,
  reportingFailure,
  run,
  SetupError,
} from './setup/process.mjs'
import { ensurePty } from './setup/pty.mjs'
import * as system from './setup/system.mjs'

/** @param {string[]} path */
const installed = (...path) => join(projectRoot, 'node_modules', ...path)
/** @param {string[]} command */
const onScreen = (command) =>
  lacksDisplay ? ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24', ...command] : command

/** @param {string[][]} required */
function setUp(required = []) {
  system.ensureSystemPackages({
    required: [...system.ELECTRON_LIBRARIES, ...required],
    optional: [...system.SANDBOX, ...system.CHINESE_FONT],
  })
  ensureDependencies()
  ensurePty()
  const electron = ensureElectron()
  process.env.ELECTRON_EXEC_PATH = electron
  return electron
}

function setUpForTests(display = lacksDisplay ? system.VIRTUAL_DISPLAY : []) {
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

const build = () => npm(['run', 'build', '--', '--logLevel=error'], ON_STDERR)

/** @param {string[]} args */
const playwright = (args) => [
  process.execPath,
  installed('@playwright', 'test', 'cli.js'),
  'test',
  ...args,
]

/** @type {Record<string, (args: string[]) => unknown>} */
const tasks = {
  start(args) {
    const electron = setUp()
    build()
    return launch(electron, args, process.env.INIT_CWD)
  },
  dev(args) {
    const appArgs = withSandboxSettled(setUp(), args)
    const electronVite = installed('electron-vite', 'bin', 'electron-vite.js')
    run([process.execPath, electronVite, 'dev', '--watch', '--', ...appArgs])
  },
  async package([output = join(projectRoot, 'dist')]) {
    ensureDependencies()
    ensurePty()
    const electron = ensureElectron()
    build()
    // Not before now: it imports what was just installed.
    const { buildInstallers } = await import('./package/installers.mjs')
    await buildInstallers(electron, resolve(process.env.INIT_CWD ?? '.', output))
  },
  unit(args) {
    runAsNode([setUpForTests(), installed('vitest', 'vitest.mjs'), 'run', ...args])
  },
  async windows(args) {
    ensureDependencies()
    // Not at the top: the published package has no such folder.
    const { runWindowsNode } = await import('./windows/wine.mjs')
    const option = args.find((arg) => arg.startsWith('--code-page='))
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--no-cache']
    process.exitCode = await runWindowsNode(
      [...vitest, ...args.filter((arg) => arg !== option)],
      option?.split('=')[1] ?? '1252',
    )
  },
  servers(args) {
    if (!hasConda()) throw new SetupError('This needs micromamba, to install llama.cpp and Ollama.')
    // Each gets a folder of its own: beside llama.cpp's libraries, Ollama crashes.
    const folders = ['llama.cpp', 'ollama'].map((name) => condaPrograms(name, `${name}=*=cpu*`))
    process.env.PATH = [...folders, process.env.PATH].join(delimiter)
    return tasks.unit?.(['--config', 'tests/servers/vitest.config.ts', ...args])
  },
  matrix(args) {
    const vitest = [setUpForTests(), installed('vitest', 'vitest.mjs'), 'run']
    ensureMatrixTools()
    process.env.COUNTERSIGN_MATRIX = 'whole'
    runAsNode([...vitest, 'tests/unit/shell/matrix.test.ts', '--reporter=verbose', ...args])
  },
  e2e(args) {
    setUpForTests()
    build()
    run(onScreen(playwright(args)))
  },
  bench(args) {
    const electron = setUpForTests()
    if (args.includes('builds')) ensureMatrixTools()
    build()
    const main = join(projectRoot, 'tests', 'bench', 'main.ts')
    runAsNode(onScreen([electron, main, ...args]))
  },
  /** The server of one session, which tests/drive/cli.mjs starts. */
  drive(args) {
    const electron = setUpForTests()
    if (!args.includes('--no-build') || !isBuilt()) build()
    runAsNode(onScreen([electron, join(projectRoot, 'tests', 'drive', 'server.ts'), ...args]))
  },
  installed(args) {
    setUpForTests(system.VIRTUAL_DISPLAY)
    // One test installs from a git URL, which compiles node-pty.
    run(playwright(['--config', 'tests/package', ...args]), { env: system.ensureCompiler() })
  },
  test() {
    setUpForTests(system.VIRTUAL_DISPLAY)
    for (const script of ['lint', 'typecheck', 'test:unit', 'test:e2e', 'test:package']) {
      npm(['run', script])
    }
  },

  // npm's own hooks.
  postinstall() {
    try {
      ensurePty()
      ensureElectron()
    } catch (error) {
      if (!(error instanceof SetupError)) throw error
      console.warn(`${error.message}\nCountersign will try again when it starts.`)
    }
  },
  prepack() {
    ensureDependencies()
    build()
  },
  /** The only hook that npm runs to build a git URL's clone. It does so in `npm install`. */
  prepare() {
    if (process.env.npm_command === 'install' && !isBuilt()) build()
  },
}

const [name = '', ...args] = process.argv.slice(2)
await reportingFailure(() => {
  const task = tasks[name]
  if (!task) throw new SetupError(`Unknown task "${name}". Known: ${Object.keys(tasks).join(', ')}`)
  return task(args)
})
