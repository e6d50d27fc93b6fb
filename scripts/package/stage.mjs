import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageFolder, projectRoot, readJson } from '../setup/process.mjs'
import { ptyBinaries } from '../setup/pty.mjs'

const NEVER_RUN = /\.(map|pdb|test\.js)$|[\\/](obj\.target|\.deps|testUtils.*)$/

/**
 * Copies the part of node-pty that runs on one platform.
 * @param {string} from
 * @param {string} to
 * @param {string} target Such as `darwin-arm64`.
 */
export function stagePty(from, to, target) {
  const binaries = ptyBinaries(from, target)
  if (!binaries) throw new Error(`node-pty has no binaries for ${target}.`)
  const winptyLicence = target.startsWith('win32') ? ['deps/winpty/LICENSE'] : []
  for (const part of ['package.json', 'LICENSE', 'lib', binaries, ...winptyLicence]) {
    cpSync(join(from, part), join(to, part), {
      recursive: true,
      filter: (path) => !NEVER_RUN.test(path),
    })
  }
}

/**
 * Gathers what goes into app.asar. electron-builder would take all of `dependencies`, and refuses
 * Electron among them, which an install with npm needs there.
 * @param {string} folder
 */
export function stageApp(folder) {
  for (const bundle of ['main', 'preload', 'renderer']) {
    cpSync(join(projectRoot, 'out', bundle), join(folder, 'out', bundle), { recursive: true })
  }
  const pty = join(folder, 'node_modules', 'node-pty')
  const target = `${process.platform}-${process.arch}`
  stagePty(packageFolder('node-pty'), pty, target)
  const forJobObjects = process.platform === 'win32' ? ['koffi', `@koromix/koffi-${target}`] : []
  for (const name of ['@vscode/ripgrep', `@vscode/ripgrep-${target}`, ...forJobObjects]) {
    cpSync(join(projectRoot, 'node_modules', name), join(folder, 'node_modules', name), {
      recursive: true,
      filter: (path) => !/\.(ts|md|lib|cc|hh?|inc|S|asm)$/.test(path),
    })
  }

  const kept = [
    'name',
    'productName',
    'desktopName',
    'version',
    'description',
    'author',
    'license',
    'type',
    'main',
  ]
  const manifest = readJson(join(projectRoot, 'package.json'))
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, kept, 2))
}
