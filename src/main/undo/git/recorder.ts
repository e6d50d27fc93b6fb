import { randomUUID } from 'node:crypto'
import type { ChangeSummary } from '../../../shared/changes.ts'
import { unlessAborted } from '../../files/abort.ts'
import { Queue } from '../../files/queue.ts'
import { orUndefined } from '../../files/stat.ts'
import { type Delta, describe } from './delta.ts'
import type { LastStart } from './last-start.ts'
import type { GitRecord, GitRecords } from './records.ts'
import type { Repositories, Survey } from './repositories.ts'
import { mendSkeleton } from './skeleton.ts'

interface Captured<T> {
  value: T
  changes: ChangeSummary | null
}

interface Work {
  conversationId: string
  isShared: boolean
}

const noFiles = (): ChangeSummary => ({ id: randomUUID(), files: [], total: 0, uncovered: [] })

/** Gives each change of a repository to the command or process that ran meanwhile. It moves no ref. */
export class GitRecorder {
  readonly #repositories: Repositories
  readonly #records: GitRecords
  readonly #lastStart: LastStart
  readonly #surveys = new Queue()
  readonly #running = new Set<Work>()
  /** By agent: those with processes in the background, and what they have yet to log. */
  readonly #background = new Map<string, { conversationId: string; news: ChangeSummary[] }>()
  /** Every change up to this has been given to somebody, or was the person's. */
  #latest: Survey | undefined
  #warmUp: Promise<unknown> | undefined

  constructor(repositories: Repositories, records: GitRecords, lastStart: LastStart) {
    this.#repositories = repositories
    this.#records = records
    this.#lastStart = lastStart
  }

  beginTurn(): void {
    this.#warmUp = undefined
  }

  /** Reads the repositories, once in a turn, ahead of the command that would wait for it. */
  warmUp(): Promise<unknown> {
    return (this.#warmUp ??= this.#repositories.survey().catch(() => {}))
  }

  /** Runs a command through `captureFiles`, and adds to its summary what it did in git. */
  async capture<T>(
    { conversationId, signal }: { conversationId: string; signal: AbortSignal },
    run: () => Promise<T>,
    captureFiles: (run: () => Promise<T>) => Promise<Captured<T>>,
  ): Promise<Captured<T>> {
    // Linking objects raises file events, which must not count as the command's.
    await unlessAborted(this.warmUp(), signal)
    const work = { conversationId, isShared: false }
    let deltas: Promise<Delta[] | null> | undefined
    try {
      const { value, changes } = await captureFiles(async () => {
        // Only now: what the person did while the first copy was made is not the call's.
        const before = this.#begin(work, true)
        await unlessAborted(
          before.then((survey) => this.#lastStart.save(survey)),
          signal,
        ).catch(() => {})
        signal.throwIfAborted()
        const result = await run()
        const { snapshots } = await before.catch(() => ({ snapshots: new Map() }))
        for (const each of snapshots.values()) if (each) orUndefined(() => mendSkeleton(each))
        deltas = Promise.all([before, this.#end(work)])
          .then((surveys) => this.#repositories.changesBetween(...surveys))
          .catch(() => null)
        return result
      })
      const about = {
        owners: [conversationId],
        doubt: work.isShared ? ('shared' as const) : undefined,
      }
      return { value, changes: this.record(changes, (await deltas) ?? null, about) }
    } finally {
      if (!deltas) this.#end(work).catch(() => {})
    }
  }

  /** Keeps an undo's own changes from being taken for a background process's. */
  async apart<T>(conversationId: string, run: () => Promise<T>): Promise<T> {
    const work = { conversationId, isShared: false }
    await this.#begin(work).catch(() => {})
    return run().finally(() => this.#end(work).catch(() => {}))
  }

  /** What changed between calls since an agent last asked. It asks for as long as its processes run. */
  backgroundNews(
    agentId: string,
    conversationId: string,
    goesOn: boolean,
  ): Promise<ChangeSummary[]> {
    return this.#surveys.run(async () => {
      if (this.#running.size === 0) await this.#catchUp()
      const news = this.#background.get(agentId)?.news ?? []
      if (goesOn) this.#background.set(agentId, { conversationId, news: [] })
      else this.#background.delete(agentId)
      return news
    })
  }

  /** Adds what changed since the start of the command that a crash interrupted. */
  async recover(
    conversationId: string,
    files: ChangeSummary | null,
  ): Promise<ChangeSummary | null> {
    const now = await this.#repositories.survey()
    const deltas = await this.#repositories.changesBetween(this.#lastStart.ofLastRun(now), now)
    return this.record(files, deltas, { owners: [conversationId], doubt: 'afterCrash' })
  }

  /** If the deltas could not be read (null) or saved, the summary says that git is not covered. */
  record(
    files: ChangeSummary | null,
    deltas: Delta[] | null,
    about: Omit<GitRecord, 'deltas' | 'hasFiles' | 'at'>,
  ): ChangeSummary | null {
    if (deltas?.length === 0) return files
    const summary = files ?? noFiles()
    const uncovered = [...summary.uncovered, { path: '.git', reason: 'unavailable' as const }]
    try {
      const record = { ...about, at: Date.now(), hasFiles: files !== null, deltas: deltas ?? [] }
      this.#records.set(summary.id, record)
    } catch {
      return { ...summary, uncovered }
    }
    if (!deltas) return { ...summary, uncovered }
    return { ...summary, git: deltas.map((delta) => describe([delta])) }
  }

  #begin(work: Work, isSynced = false): Promise<Survey> {
    return this.#surveys.run(async () => {
      const survey = await this.#catchUp(isSynced)
      for (const other of this.#running) {
        if (other.conversationId !== work.conversationId) other.isShared = work.isShared = true
      }
      this.#running.add(work)
      return survey
    })
  }

  #end(work: Work): Promise<Survey> {
    return this.#surveys.run(async () => {
      this.#running.delete(work)
      return (this.#latest = await this.#repositories.survey())
    })
  }

  async #catchUp(isSynced = false): Promise<Survey> {
    const earlier = this.#latest
    const now = (this.#latest = await this.#repositories.survey(isSynced))
    if (!earlier || this.#running.size > 0 || this.#background.size === 0) return now
    const deltas = await this.#repositories.changesBetween(earlier, now).catch(() => [])
    for (const { conversationId, news } of this.#background.values()) {
      const summary = this.record(null, deltas, { owners: [conversationId], doubt: 'background' })
      if (summary) news.push(summary)
    }
    return now
  }
}
