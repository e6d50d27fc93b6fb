// The Windows programs that the tests run on.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { npm, ON_STDERR, projectRoot, readJson, run, SetupError } from '../setup/process.mjs'
import { cached } from './cache.mjs'

/**
 * @param {string} folder
 * @param {string[]} packages
 */
function fromConda(folder, ...packages) {
  const create = ['micromamba', 'create', '-y', '-q', '-c', 'conda-forge', '--platform', 'win-64']
  const env = { ...process.env, CONDA_OVERRIDE_WIN: '10' }
  run([...create, '-p', folder, ...packages], { ...ON_STDERR, env })
}

export const node = () => cached('node-22', (folder) => fromConda(folder, 'nodejs=22'))
export const python = () => cached('python-3.12', (folder) => fromConda(folder, 'python=3.12'))
export const powershell = () =>
  cached('powershell-7', (folder) => fromConda(folder, 'powershell=7'))

/** @param {string} path Our own copy of msys-2.0.dll. */
function fitMsysToWine(path) {
  const library = readFileSync(path)
  // `mov r9d, PAGE_NOACCESS; mov r8d, MEM_RESERVE`: a fork's stack, which Wine then cannot grow.
  const reservation = library.indexOf('41b90100000041b800200000', 0, 'hex')
  // A complaint about Wine's ntdll, which would be part of every command's output.
  const warning = library.indexOf('Cygwin WARNING:\n  Couldn')
  if (reservation < 0 || warning < 0) throw new SetupError(`${path} is not the expected build.`)
  const PAGE_READWRITE = 4
  library[reservation + 2] = PAGE_READWRITE
  library[warning] = 0
  writeFileSync(path, library)
}

/** MSYS's bash, laid out as in Git for Windows. It comes without coreutils. */
export const gitBash = () =>
  cached('bash-5.2', (folder) => {
    const packages = join(dirname(folder), 'packages')
    fromConda(packages, 'm2-bash=5.2', 'm2-msys2-runtime=3.6.1.4')
    cpSync(join(packages, 'Library'), folder, { recursive: true, dereference: true })
    cpSync(join(folder, 'usr/bin/bash.exe'), join(folder, 'bin/bash.exe'))
    mkdirSync(join(folder, 'tmp'), { recursive: true })
    fitMsysToWine(join(folder, 'usr/bin/msys-2.0.dll'))
  })

/** @param {string[]} chain Each package is a dependency of the one before. */
function manifestOf(chain) {
  let path = join(projectRoot, 'package.json')
  for (const name of chain) {
    const places = createRequire(path).resolve.paths(name) ?? []
    path = places.map((place) => join(place, name, 'package.json')).find(existsSync) ?? name
  }
  return readJson(path)
}

/** The Windows builds of the checkout's native packages, as `[name, folder]`. */
export const nativePackages = () =>
  [
    ['vitest', 'vite', 'rolldown'],
    ['vitest', 'vite', 'lightningcss'],
    ['@vscode/ripgrep'],
    ['koffi'],
  ]
    .flatMap((chain) => Object.entries(manifestOf(chain).optionalDependencies))
    .filter(([name]) => name.includes('win32-x64'))
    .map(([name, version]) => {
      const unpacked = cached(`${name.replace('/', '+')}@${version}`, (folder) => {
        const draft = dirname(folder)
        npm(['pack', '--silent', `${name}@${version}`], { ...ON_STDERR, cwd: draft })
        const [archive = ''] = readdirSync(draft)
        mkdirSync(folder)
        run(['tar', 'xzf', join(draft, archive), '-C', folder, '--strip-components=1'])
      })
      return /** @type {const} */ ([name, unpacked])
    })
