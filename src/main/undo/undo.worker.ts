import { workerData } from 'node:worker_threads'
import type { CaptureStatus } from '../../shared/changes.ts'
import { codeOf, type Phrase, phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import { serve } from '../files/worker.ts'
import type { WatchSource } from './capture/folder-watches.ts'
import type { FolderOptions } from './capture/tracker.ts'
import { UndoService } from './service.ts'
import { isDiskFull } from './store/database.ts'

export type UndoApi = Omit<UndoService, 'start' | 'commit'>

export interface UndoHost extends WatchSource {
  report(status: CaptureStatus): void
  /** The store can no longer be trusted to match the folder, so a new worker has to scan it. */
  fail(problem: Phrase): void
}

const PROGRESS_EVERY_MS = 150

let service: UndoService
let isClosing = false
// A small folder is done before its first report is due, so no progress flashes by.
let reportedAt = performance.now()

const problemOf = (error: unknown): Phrase =>
  isDiskFull(error) ? phrase('common:diskFull') : phraseOf(error)

function report(status: CaptureStatus): void {
  if (status.isCopying && performance.now() - reportedAt < PROGRESS_EVERY_MS) return
  reportedAt = performance.now()
  void host.report(status)
}

/** What a call did is committed before it is answered. */
async function answer(name: keyof UndoApi, args: unknown[]): Promise<unknown> {
  isClosing ||= name === 'close'
  try {
    const call = async () => (service[name] as (...args: unknown[]) => unknown)(...args)
    return await call().finally(() => isClosing || service.commit())
  } catch (error) {
    const problem = problemOf(error)
    if (codeOf(error) === 'ERR_SQLITE_ERROR') await host.fail(problem)
    throw new UserError(problem.key, problem.params)
  }
}

const host = serve<UndoHost>(
  new Proxy(
    {},
    {
      get:
        (_, name: keyof UndoApi) =>
        (...args: unknown[]) =>
          answer(name, args),
    },
  ),
)

try {
  service = new UndoService(workerData as FolderOptions, host)
  service.start(report).catch((error) => {
    if (!isClosing) void host.fail(problemOf(error))
  })
} catch (error) {
  void host.fail(problemOf(error))
}
