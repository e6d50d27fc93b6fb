import { git } from '../folder/git.ts'
import { isEnvFile } from '../folder/kinds.ts'
import { envSecrets } from './env-file.ts'
import type { KnownSecret } from './known.ts'
import { fileNameOf } from './shown-files.ts'

const PATHS = ['*.env*', '.flaskenv', '.dev.vars*', '*secrets*'].map(
  (name) => `:(top,glob,icase)**/${name}`,
)
/** Keeps the first look at a very long history to a few seconds. */
const MAX_COMMITS = 5000
const LOGGED = /:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)/g
const STAGED = /\d+ (\w+)() \d\t([^\0]+)/g

/** The secrets in the versions of .env files that one repository holds: committed, stashed or staged. */
export class GitVersions {
  readonly #repository: string
  readonly #commits = new Set<string>()
  readonly #blobs = new Set<string>()
  readonly #secrets = new Map<string, KnownSecret>()

  constructor(repository: string) {
    this.#repository = repository
  }

  get secrets(): Iterable<KnownSecret> {
    return this.#secrets.values()
  }

  /** Reads what is new since the last time. */
  async update(): Promise<void> {
    const run = (args: string, input?: string, paths: string[] = []) =>
      git(this.#repository, [...args.split(' '), ...paths], input)
    const [listed, staged] = await Promise.all([
      run(`rev-list --all --reflog --max-count=${MAX_COMMITS}`),
      run('ls-files --stage -z --', '', PATHS),
    ])
    const commits = listed.split('\n').filter((id) => id && !this.#commits.has(id))
    const logged =
      commits.length > 0
        ? await run(
            'diff-tree --stdin -r -m -z --root --no-commit-id --',
            `${commits.join('\n')}\n`,
            PATHS,
          )
        : ''
    const blobs = [...logged.matchAll(LOGGED), ...staged.matchAll(STAGED)]
      .flatMap(([, before, after, path]) => (isEnvFile(fileNameOf(path!)) ? [before!, after!] : []))
      .filter((id) => /[^0]/.test(id) && !this.#blobs.has(id))
    const contents =
      blobs.length > 0 ? await run('cat-file --batch', `${[...new Set(blobs)].join('\n')}\n`) : ''
    for (const text of contents.split(/^[\da-f]{40,64} (?:blob \d+|missing)\n/m)) {
      // Without its NULs and its mark, the ASCII of a UTF-16 file reads as it does in output.
      for (const secret of envSecrets(text.replace(/^\ufffd+|\0/g, ''))) {
        this.#secrets.set(`${secret.label}=${secret.value}`, secret)
      }
    }
    for (const id of commits) this.#commits.add(id)
    for (const id of blobs) this.#blobs.add(id)
  }
}
