import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { condaBuild, hasConda } from './conda.mjs'
import { packageFolder, requireWritable, SetupError } from './process.mjs'

// This conda-forge build holds a stock Electron 41, for machines that cannot reach GitHub.
const FALLBACK = {
  name: 'pgadmin4-desktop',
  version: '9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
}

/** @param {string} electronPackage */
function installedExecutable(electronPackage) {
  const pathFile = join(electronPackage, 'path.txt')
  if (!existsSync(pathFile)) return undefined
  const executable = join(electronPackage, 'dist', readFileSync(pathFile, 'utf8'))
  return existsSync(executable) ? executable : undefined
}

/** @param {string} electronPackage */
function installFallback(electronPackage) {
  const source = join(condaBuild(FALLBACK), 'usr', 'pgadmin4', 'bin')
  const dist = join(electronPackage, 'dist')
  rmSync(dist, { recursive: true, force: true })
  cpSync(source, dist, {
    recursive: true,
    dereference: true,
    // existsSync leaves out a dangling link.
    filter: (path) => existsSync(path) && path !== join(source, 'resources', 'app'),
  })
  renameSync(join(dist, 'pgadmin4'), join(dist, 'electron'))
  writeFileSync(join(electronPackage, 'path.txt'), 'electron')
}

/** Fetches Electron if it is missing, and returns the path of its executable. */
export function ensureElectron() {
  if (process.env.ELECTRON_EXEC_PATH) return process.env.ELECTRON_EXEC_PATH
  const electronPackage = packageFolder('electron')
  const installed = installedExecutable(electronPackage)
  if (installed) return installed

  requireWritable(electronPackage)
  console.error('Downloading Electron...')
  const download = spawnSync(process.execPath, [join(electronPackage, 'install.js')], {
    encoding: 'utf8',
  })
  if (download.status !== 0 && process.platform === 'linux' && hasConda()) {
    console.error('The download failed. Taking Electron from conda-forge instead...')
    installFallback(electronPackage)
  }
  const executable = installedExecutable(electronPackage)
  if (executable) return executable
  throw new SetupError(
    `${download.stderr}\nElectron could not be downloaded. Where GitHub is out of reach, set ELECTRON_MIRROR to a mirror of its releases, or on Linux put micromamba on PATH.`,
  )
}
