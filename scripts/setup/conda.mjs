import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isOnPath, ON_STDERR, outputOf, run, SetupError } from './process.mjs'

export const CACHE = join(
  process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'),
  'countersign-setup',
)

export const hasConda = () => isOnPath('micromamba')

/**
 * Installs from conda-forge into the set-up cache, once.
 * @param {string} name
 * @param {() => string} specification
 */
function install(name, specification) {
  const prefix = join(CACHE, name)
  if (!existsSync(join(prefix, 'conda-meta', 'history'))) {
    const create = ['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge']
    run([...create, specification()], ON_STDERR)
  }
  return prefix
}

/**
 * @param {string} name A conda-forge package.
 * @param {string} specification Which of its builds.
 * @returns {string} The folder that holds its programs.
 */
export const condaPrograms = (name, specification = name) =>
  join(
    install(name, () => specification),
    'bin',
  )

/**
 * Unpacks one exact build without its dependencies, which the solver does only when given an address.
 * @param {{ name: string, version: string, sha256: string }} build
 */
export function condaBuild({ name, version, sha256 }) {
  return install(`${name}-${version}`, () => {
    const search = ['micromamba', 'search', '--json', '-c', 'conda-forge', `${name}=${version}`]
    /** @type {{ result?: { pkgs?: { sha256: string, url: string }[] } }} */
    const found = JSON.parse(outputOf(search) || '{}')
    const url = found.result?.pkgs?.find((build) => build.sha256 === sha256)?.url
    if (!url) throw new SetupError(`conda-forge does not list ${name} ${version}.`)
    return url
  })
}
