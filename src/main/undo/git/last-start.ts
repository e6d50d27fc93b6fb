import { z } from 'zod'
import { JsonFile } from '../../files/json-file.ts'
import { orUndefined } from '../../files/stat.ts'
import { isSameOperation } from './operation.ts'
import type { Survey } from './repositories.ts'
import type { Snapshot } from './repository.ts'

const FORMAT_VERSION = 1

type Stored = Pick<Snapshot, 'checkout' | 'stash' | 'index' | 'operation'> & {
  refs: [string, string][]
  remotes: [string, string][]
}

const schema = z.object({ repositories: z.record(z.string(), z.custom<Stored>()) })
type Saved = z.infer<typeof schema>

const isSame = (one?: Snapshot, other?: Snapshot): boolean =>
  one && other
    ? one.refs === other.refs &&
      one.index === other.index &&
      isSameOperation(one.operation, other.operation)
    : one === other

/** The repositories as the latest command found them, in case the app dies before it ends. */
export class LastStart {
  readonly #file: JsonFile<Saved>
  #saved: Survey['snapshots'] = new Map()
  #ofLastRun: Saved['repositories'] | undefined

  constructor(path: string) {
    this.#file = new JsonFile(path, FORMAT_VERSION, schema)
  }

  /** It writes only if a repository has changed since. */
  save({ snapshots }: Survey): void {
    if (snapshots.entries().every(([path, each]) => isSame(each, this.#saved.get(path)))) return
    this.#read()
    const repositories: Saved['repositories'] = {}
    for (const [path, snapshot] of snapshots) {
      if (!snapshot) continue
      const { checkout, stash, index, operation } = snapshot
      const [refs, remotes] = [[...snapshot.refs], [...snapshot.remotes]]
      repositories[path] = { checkout, stash, index, operation, refs, remotes }
    }
    this.#file.write({ repositories })
    this.#saved = snapshots
  }

  /** `now`, with each repository as it was at the start of the last command of the app's last run. */
  ofLastRun(now: Survey): Survey {
    const stored = new Map(Object.entries(this.#read()))
    const snapshots = Array.from(now.snapshots, ([path, snapshot]) => {
      const then = stored.get(path)
      if (!snapshot || !then) return [path, snapshot] as const
      const [refs, remotes] = [new Map(then.refs), new Map(then.remotes)]
      return [path, { ...snapshot, ...then, refs, remotes }] as const
    })
    return { ...now, snapshots: new Map(snapshots) }
  }

  #read(): Saved['repositories'] {
    return (this.#ofLastRun ??= orUndefined(() => this.#file.read())?.repositories ?? {})
  }
}
