import type { CaptureStatus } from '../../shared/changes.ts'
import type { Phrase } from '../../shared/phrase.ts'
import type { UndoService } from './service.ts'

export type Method = Exclude<keyof UndoService, 'start' | 'commit'>
export type ArgumentsOf<M extends Method> = Parameters<UndoService[M]>
export type AnswerOf<M extends Method> = Awaited<ReturnType<UndoService[M]>>

export interface ToWorker {
  id: number
  method: Method
  args: unknown[]
}

export type FromWorker =
  | { id: number; value: unknown }
  | { id: number; problem: Phrase }
  | { status: CaptureStatus }
  /** The store can no longer be trusted to match the folder; a new worker has to look again. */
  | { failure: Phrase }
