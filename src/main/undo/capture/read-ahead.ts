import { WorkerClient } from '../../files/worker.ts'
import type { ReaderApi } from './read-ahead.worker.ts'
import type { FolderOptions } from './tracker.ts'

const READERS = 3
/** A smaller folder is copied before the readers would have started. */
const WORTH_IT_FILES = 2000

/**
 * The first copy reads one file after another, and a disk is far quicker when it is asked for several
 * at once. These threads only bring files into the system's cache, so nothing depends on them.
 */
export class ReadAhead {
  readonly #options: FolderOptions
  #readers: WorkerClient<ReaderApi>[] | undefined
  #offers = 0

  constructor(options: FolderOptions) {
    this.#options = options
  }

  offer(folder: string, filesSoFar: number): void {
    if (filesSoFar < WORTH_IT_FILES) return
    const start = () =>
      new WorkerClient<ReaderApi>(this.#options.readerPath, {
        workerData: this.#options,
        resourceLimits: { maxYoungGenerationSizeMb: 2 },
      })
    this.#readers ??= Array.from({ length: READERS }, start)
    this.#readers[this.#offers++ % READERS]?.call('read', folder).catch(() => {})
  }

  dispose(): void {
    for (const reader of this.#readers ?? []) void reader.stop()
  }
}
