import { parentPort, workerData } from 'node:worker_threads'
import type { CaptureStatus } from '../../shared/changes.ts'
import { codeOf, phrase, phraseOf } from '../../shared/phrase.ts'
import type { FolderOptions } from './capture/tracker.ts'
import type { FromWorker, ToWorker } from './messages.ts'
import { UndoService } from './service.ts'
import { isDiskFull } from './store/database.ts'

const PROGRESS_EVERY_MS = 150

const send = (message: FromWorker): void => parentPort?.postMessage(message)
const fail = (error: unknown): void =>
  send({ failure: isDiskFull(error) ? phrase('common:diskFull') : phraseOf(error) })

// A small folder is done before its first report is due, so no progress flashes by.
let reportedAt = performance.now()
function report(status: CaptureStatus): void {
  if (status.isCopying && performance.now() - reportedAt < PROGRESS_EVERY_MS) return
  reportedAt = performance.now()
  send({ status })
}

function serve(service: UndoService): void {
  let isClosing = false
  const answer = async ({ id, method, args }: ToWorker) => {
    isClosing ||= method === 'close'
    try {
      send({ id, value: await (service[method] as (...args: unknown[]) => unknown)(...args) })
    } catch (error) {
      if (codeOf(error) === 'ERR_SQLITE_ERROR') throw error
      send({ id, problem: phraseOf(error) })
    }
    // After the answer: if a crash comes first, the record is still open and gets recovered.
    if (!isClosing) service.commit()
  }
  parentPort?.on('message', (message: ToWorker) => void answer(message).catch(fail))
  service.start(report).catch((error) => isClosing || fail(error))
}

try {
  serve(new UndoService(workerData as FolderOptions))
} catch (error) {
  fail(error)
}
