import { isRoot, ON_STDERR, run, SetupError } from '../setup/process.mjs'
import { ensureSystemPackages } from '../setup/system.mjs'
import { cached } from './cache.mjs'

/**
 * Runs a shell script as root inside that Debian.
 * @param {string} debian
 * @param {string} script
 * @param {string[]} [mounts] Arguments for bubblewrap.
 */
export function inDebian(debian, script, mounts = []) {
  const system = ['--bind', debian, '/', '--dev', '/dev', '--proc', '/proc', '--unshare-pid']
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', LC_ALL: 'C.UTF-8' }
  run(['bwrap', ...system, ...mounts, '--chdir', '/', 'sh', '-ec', script], { ...ON_STDERR, env })
}

/**
 * Makes a Debian 13 with these packages in a new folder.
 * @param {string} folder
 * @param {string[]} packages
 */
export function installDebian(folder, packages) {
  if (!isRoot) throw new SetupError('The first run needs root, to install Debian 13 into a folder.')
  ensureSystemPackages({ required: [['debootstrap']] })
  run(['debootstrap', '--variant=minbase', 'trixie', folder], ON_STDERR)
  inDebian(
    folder,
    `apt-get install -yq --no-install-recommends ${packages.join(' ')}; apt-get clean`,
  )
}

/** Wine 10. Debian 12 has Wine 8, under which Vitest does not load. */
export const debianWithWine = () =>
  cached('wine-10', (folder) => {
    installDebian(folder, ['wine', 'wine64', 'locales'])
    inDebian(folder, 'localedef -i zh_CN -f UTF-8 zh_CN.UTF-8')
  })
