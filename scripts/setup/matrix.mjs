import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { CACHE, condaPrograms, hasConda } from './conda.mjs'
import { isOnPath, npm, ON_STDERR } from './process.mjs'
import { ensureSystemPackages } from './system.mjs'

const FROM_DEBIAN =
  `make gcc curl git-lfs chromium postgresql python3-pytest default-jdk-headless maven
  junit4 libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java`.split(/\s+/)
const FROM_CONDA = { uv: 'uv', poetry: 'poetry', go: 'go-nocgo', cargo: 'rust' }
const FROM_NPM = ['pnpm@10', 'yarn@1', 'husky@9']

/** Installs the tools that tests/matrix tries in the sandbox, and puts them on PATH. */
export function ensureMatrixTools() {
  ensureSystemPackages({ required: FROM_DEBIAN.map((name) => [name]) })
  const prefix = join(CACHE, 'matrix')
  const programs = join(prefix, 'node_modules', '.bin')
  if (!existsSync(join(programs, 'husky'))) {
    npm(['install', '--prefix', prefix, '--ignore-scripts', ...FROM_NPM], ON_STDERR)
  }
  const fromConda = Object.entries(FROM_CONDA)
    .filter(([program]) => !isOnPath(program) && hasConda())
    .map(([, name]) => condaPrograms(name))
  process.env.PATH = [programs, process.env.PATH, ...fromConda].join(delimiter)
}
