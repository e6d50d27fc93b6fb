import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import { addedFolders } from './added-folders.ts'
import type { FileUse } from './command/behaviour.ts'
import type { CommandLine } from './command/command-line.ts'
import { isOnOtherShare, judgingBudget, pathOf, realPathOf } from './command/targets.ts'
import { touchedBy } from './command/touched.ts'
import type { Word } from './command/words.ts'
import { powerTest } from './places.ts'
import type { PolicyContext } from './verdict.ts'

export type Zone = 'temporary' | 'project' | 'elsewhere'

const UNDER_TMPDIR = /^\$(TMPDIR|\{TMPDIR(:-\/tmp)?\})(\/[\w-][\w.-]*)+$/
/** Installed programs, headers and libraries, and the sources that package managers have fetched. */
const INSTALLED =
  /^\/(usr|opt|s?bin|lib\w*|nix|etc\/os-release|Library\/Developer)(\/|$)|\/(node_modules|(site|dist)-packages|\.cargo\/registry|\.rustup\/toolchains|go\/pkg\/mod|\.m2\/repository)(\/|$)/

/** Where the paths of one command line lie, as far as rules care. */
export class Reach {
  readonly #places: PolicyContext
  readonly #roots: string[]
  readonly #budget = judgingBudget()
  /** A `cd` may be skipped or fail, so a relative path could start from any of these. */
  readonly #directories: (string | null)[]

  #grantsPower: ((path: string) => boolean) | undefined

  constructor(line: CommandLine, places: PolicyContext) {
    this.#roots = [places.root, ...addedFolders(places)]
    this.#places = places
    this.#directories = [...new Set(line.withInner.map(({ cwd }) => cwd))]
  }

  zoneOf(path: string): Zone {
    const real = realPathOf(path, true)
    if (this.#roots.some((root) => isWithin(root, real))) return 'project'
    const home = realOrSame(homedir())
    // Either may lie within the other, and the nearer one counts.
    const isTemporary = [pathOf('/tmp', null)!, tmpdir()]
      .map((folder) => realOrSame(folder))
      .some((folder) => isWithin(folder, real) && !(isWithin(folder, home) && isWithin(home, real)))
    return isTemporary ? 'temporary' : 'elsewhere'
  }

  /** The furthest that a write could go. What grants power is beyond any rule. */
  written(use: FileUse): Zone {
    if (!use.target.isKnown && UNDER_TMPDIR.test(use.target.text)) return 'temporary'
    const zones = this.#directories.flatMap((cwd) => {
      const paths = touchedBy(use, cwd, this.#budget)
      if (!paths || this.#budget.isCut) return 'elsewhere'
      // A pattern that matches nothing is itself the name.
      return (paths.length > 0 ? paths : [pathOf(use.target.text, cwd)!]).map((path) => {
        const zone = this.zoneOf(path)
        return zone === 'project' && (this.#grantsPower ??= powerTest(this.#places.root))(path)
          ? 'elsewhere'
          : zone
      })
    })
    if (zones.includes('elsewhere')) return 'elsewhere'
    return zones.includes('project') ? 'project' : 'temporary'
  }

  /** Whether a word visibly leads to the person's other files, which a file tool would ask to read. */
  leadsAway(target: Word, cwd: string | null): boolean {
    if (isOnOtherShare(target.text, cwd)) return true
    const spelt = pathOf(target.text, cwd)
    const matched = target.glob ? touchedBy({ action: 'reads', target }, cwd, this.#budget) : null
    return [...(spelt ? [spelt] : []), ...(matched ?? [])].some(
      (path) =>
        this.zoneOf(path) === 'elsewhere' &&
        !INSTALLED.test(realPathOf(path, true).replaceAll('\\', '/')) &&
        !this.#places.readableRoots.some((folder) => isWithin(folder, path)),
    )
  }

  /** The same, from every folder that the line is in. */
  mayLeadAway(target: Word): boolean {
    return this.#directories.some((cwd) => this.leadsAway(target, cwd))
  }

  /** Whether a package that the project has installed provides this program. */
  hasProgram(name: string, cwd: string | null): boolean {
    for (let folder = cwd ?? this.#places.root; ; folder = dirname(folder)) {
      if (existsSync(join(folder, 'node_modules', '.bin', name))) return true
      if (folder === dirname(folder)) return false
    }
  }
}
