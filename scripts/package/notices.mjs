import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { packageFolder, projectRoot, readJson } from '../setup/process.mjs'

const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license } = readJson(join(folder, 'package.json'))
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim())
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n')
}

/**
 * A Vite plugin that writes out the licence of every library in the bundles. Vite's own list covers
 * one bundle; one instance of this is shared by all of them, workers included.
 * @param {string} file
 * @returns {import('vite').Plugin}
 */
export function licenceNotices(file) {
  const folders = new Set([
    packageFolder('node-pty'),
    join(projectRoot, 'node_modules/@vscode/ripgrep'),
    join(projectRoot, 'node_modules/koffi'),
    // Compiled into node-pty's binary and koffi's.
    join(projectRoot, 'node_modules/node-addon-api'),
  ])
  return {
    name: 'licence-notices',
    generateBundle(_, bundle) {
      const ids = Object.values(bundle).flatMap((part) =>
        'moduleIds' in part ? part.moduleIds : [],
      )
      for (const id of ids) {
        const folder = PACKAGE_FOLDER.exec(id)?.[0]
        if (folder) folders.add(folder)
      }
    },
    writeBundle() {
      const notices = [...new Set([...folders].map(noticeOf))].toSorted()
      const parts = ['Countersign contains the following libraries.', ...notices]
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(file, `${parts.join(`\n\n${'='.repeat(80)}\n\n`)}\n`)
    },
  }
}
