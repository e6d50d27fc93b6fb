import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { build } from 'electron-builder'
import { packageFolder, projectRoot, readJson } from '../setup/process.mjs'
import { buildArchive, buildDeb } from './linux.mjs'
import { stageApp } from './stage.mjs'

const INSTALLER = /\.(deb|tar\.gz|dmg|exe)$/
const SIGNING_VARIABLE = /^(CSC|WIN_CSC|APPLE)_/

/** @param {string} electron */
function distributionOf(electron) {
  const folder = process.platform === 'darwin' ? join(electron, '../../../..') : dirname(electron)
  const version = readFileSync(join(folder, 'version'), 'utf8').trim().replace(/^v/, '')
  const wanted = readJson(join(packageFolder('electron'), 'package.json')).version
  if (version !== wanted) {
    console.warn(`These installers hold Electron ${version}, not ${wanted}. Do not release them.`)
  }
  return { folder, version }
}

/** Without a certificate a Mac app still needs an ad hoc signature to start on Apple silicon. */
function macSigning() {
  const hasCertificate = process.env.CSC_LINK || process.env.CSC_NAME
  return hasCertificate ? {} : { identity: '-', hardenedRuntime: false }
}

/**
 * @param {string} electron
 * @param {string} work
 */
async function runElectronBuilder(electron, work) {
  // CI sets a secret that was not given to the empty string, which would be taken for a file's name.
  for (const [name, value] of Object.entries(process.env)) {
    if (SIGNING_VARIABLE.test(name) && value === '') delete process.env[name]
  }
  const { folder, version } = distributionOf(electron)
  const app = join(work, 'app')
  stageApp(app)
  await build({
    projectDir: projectRoot,
    publish: 'never',
    config: {
      extends: 'build/electron-builder.yml',
      directories: { app, output: work },
      electronDist: folder,
      electronVersion: version,
      // False says that node_modules is ready as it is.
      beforeBuild: async () => false,
      afterExtract: ({ appOutDir }) => removeDefaultApp(appOutDir),
      extraResources: [
        { from: join(folder, 'LICENSE'), to: 'licenses/LICENSE.electron.txt' },
        { from: join(folder, 'LICENSES.chromium.html'), to: 'licenses/LICENSES.chromium.html' },
      ],
      mac: macSigning(),
    },
  })
}

/** @param {string} folder Electron as it was unpacked. Its licences are shipped beside ours. */
function removeDefaultApp(folder) {
  const resources = process.platform === 'darwin' ? 'Electron.app/Contents/Resources' : 'resources'
  const licences = ['LICENSE', 'LICENSE.electron.txt', 'LICENSES.chromium.html']
  for (const name of [`${resources}/default_app.asar`, 'version', ...licences]) {
    rmSync(join(folder, name), { force: true })
  }
}

/**
 * Builds this platform's installers from out/.
 * @param {string} electron The executable of the Electron to ship.
 * @param {string} output
 */
export async function buildInstallers(electron, output) {
  mkdirSync(output, { recursive: true })
  const work = mkdtempSync(join(output, 'work-'))
  try {
    await runElectronBuilder(electron, work)
    if (process.platform === 'linux') {
      // electron-builder's own Linux targets download their tools; dpkg-deb and tar need no network.
      const app = join(
        work,
        process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`,
      )
      buildArchive(app, work)
      buildDeb(app, work)
    }
    for (const name of readdirSync(work).filter((entry) => INSTALLER.test(entry))) {
      const path = join(output, name)
      renameSync(join(work, name), path)
      console.log(`${path}  ${(statSync(path).size / 1e6).toFixed(1)} MB`)
    }
  } finally {
    rmSync(work, { recursive: true, force: true })
  }
}
