import wasmPath from '@hyzyla/pdfium/pdfium.wasm?asset'
import { codeOf, UserError } from '../../../shared/phrase.ts'
import { unlessAborted } from '../abort.ts'
import { Queue } from '../queue.ts'
import { type AnswerOf, type ArgumentsOf, WorkerClient } from '../worker.ts'
import type { DocumentsApi } from './documents.worker.ts'
import workerPath from './documents.worker.ts?modulePath'
import type { DocumentFile } from './kind.ts'
import type { Excerpt, PartsRequest } from './parts.ts'

const MAX_MEGABYTES = 50
const MAX_SECONDS = 30
const MAX_HEAP_MEGABYTES = 1024

/** One at a time, so that sixteen reads side by side do not take sixteen times the memory. */
const queue = new Queue()

export function checkDocumentSize(name: string, size: number): void {
  if (size > MAX_MEGABYTES * 1e6)
    throw new UserError('documents:tooLarge', { name, limit: MAX_MEGABYTES })
}

/** Runs a job about the file `name` in a worker that ends with it, so that nothing stays in memory. */
export function inWorker<Job extends keyof DocumentsApi>(
  { name, signal = new AbortController().signal }: { name: string; signal?: AbortSignal },
  job: Job,
  ...args: ArgumentsOf<DocumentsApi[Job]>
): Promise<AnswerOf<DocumentsApi[Job]>> {
  const work = queue.run(async () => {
    signal.throwIfAborted()
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES }
    const worker = new WorkerClient<DocumentsApi>(workerPath, { resourceLimits })
    const tooComplex = new UserError('documents:tooComplex', { name })
    const timer = setTimeout(() => void worker.stop(tooComplex), MAX_SECONDS * 1000)
    try {
      return await unlessAborted(worker.call(job, ...args), signal)
    } catch (error) {
      throw codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooComplex : error
    } finally {
      clearTimeout(timer)
      void worker.stop()
    }
  })
  return unlessAborted(work, signal)
}

/** The pages or cells that were asked for, or the whole text of a Word or Excel file. */
export function convertDocument(
  file: DocumentFile,
  request: PartsRequest,
  signal?: AbortSignal,
): Promise<Excerpt | string> {
  const about = { name: file.name, signal }
  if (file.kind === 'pdf') return inWorker(about, 'pdf', file, request, wasmPath)
  if (file.kind === 'notebook') return inWorker(about, 'notebook', file, request)
  return inWorker(about, 'office', file)
}
