import {
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isOnPath, outputOf, projectRoot, readJson, run } from '../setup/process.mjs'
import { CHINESE_FONT, ELECTRON_LIBRARIES, SANDBOX } from '../setup/system.mjs'

const { name, version, description, author } = readJson(join(projectRoot, 'package.json'))

const APP = 'opt/Countersign'
const PTY = 'resources/app.asar.unpacked/node_modules/node-pty/build/Release/pty.node'

/** What the .deb holds besides the app, and where in the project each comes from. */
const DEB_FILES = {
  DEBIAN: 'build/linux/debian',
  'usr/share/countersign/apparmor-profile': 'build/linux/apparmor-profile',
  'usr/share/doc/countersign/copyright': 'LICENSE',
}

/** @param {string} folder Its modes, whatever the builder's umask was. */
const makeReadable = (folder) => run(['chmod', '-R', 'u=rwX,go=rX,a-s', folder])

/** @param {string[][]} packages */
const relations = (packages) => packages.map((names) => names.join(' | ')).join(', ')

/** @param {string} binary node-pty is compiled here, so it asks for as new a libc as this system's. */
function libcNeededBy(binary) {
  const versions = readFileSync(binary, 'latin1').match(/(?<=GLIBC_)[\d.]+/g) ?? []
  return versions.toSorted(new Intl.Collator('en', { numeric: true }).compare).at(-1)
}

/** @param {string} root */
function controlFile(root) {
  const libc = [`libc6 (>= ${libcNeededBy(join(root, APP, PTY))})`]
  const fields = {
    Package: name,
    // To dpkg a tilde marks a pre-release.
    Version: version.replace('-', '~'),
    Architecture: outputOf(['dpkg', '--print-architecture']).trim(),
    Maintainer: author,
    'Installed-Size': parseInt(outputOf(['du', '-sk', '--apparent-size', root])),
    Depends: relations([libc, ['libstdc++6'], ...ELECTRON_LIBRARIES, ...SANDBOX]),
    Recommends: relations([['git'], ['xdg-utils'], ['libnotify4'], ...CHINESE_FONT]),
    Section: 'devel',
    Priority: 'optional',
    Description: description,
  }
  return Object.entries(fields)
    .map(([field, value]) => `${field}: ${value}\n`)
    .join('')
}

/**
 * @param {string} app
 * @param {string} output
 */
export function buildArchive(app, output) {
  const folder = `${name}-${version}-linux-${process.arch}`
  makeReadable(app)
  const archive = join(output, `${folder}.tar.gz`)
  const entries = ['--owner=0', '--group=0', '--sort=name', `--transform=s,^[^/]*,${folder},S`]
  run(['tar', '-czf', archive, ...entries, '-C', dirname(app), basename(app)])
}

/**
 * @param {string} app
 * @param {string} output
 */
export function buildDeb(app, output) {
  if (!isOnPath('dpkg-deb')) return console.warn('No .deb was built: dpkg-deb is not installed.')
  const root = join(output, 'deb')
  cpSync(app, join(root, APP), { recursive: true })
  mkdirSync(join(root, 'usr/bin'), { recursive: true })
  renameSync(join(root, APP, 'share'), join(root, 'usr/share'))
  for (const [to, from] of Object.entries(DEB_FILES)) {
    cpSync(join(projectRoot, from), join(root, to), { recursive: true })
  }
  symlinkSync(`/${APP}/bin/countersign`, join(root, 'usr/bin/countersign'))
  writeFileSync(join(root, 'DEBIAN/control'), controlFile(root))
  makeReadable(root)
  // Chromium falls back on this helper where it gets no user namespaces.
  chmodSync(join(root, APP, 'chrome-sandbox'), 0o4755)
  run(['dpkg-deb', '--root-owner-group', '--build', root, output])
}
