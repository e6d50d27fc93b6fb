import type { Lull } from '../lull.ts'
import type { IndexService } from './service.ts'

export interface WorkerData {
  root: string
  lull: Lull['memory']
}

export type Method = 'list' | 'find' | 'glob' | 'grep' | 'doubt' | 'catchUp'
export type ArgumentOf<M extends Method> = Parameters<IndexService[M]>[0]
export type AnswerOf<M extends Method> = Awaited<ReturnType<IndexService[M]>>

export type ToWorker =
  /** `changes` are the paths that changed since the last call, or null if any may have. */
  | { type: 'call'; id: number; method: Method; argument: unknown; changes: string[] | null }
  | { type: 'cancel'; id: number }
  | { type: 'watching' }

export type FromWorker =
  | { type: 'answer'; id: number; value: unknown }
  | { type: 'failure'; id: number; message: string }
  | { type: 'watch'; directories: string[] }
  | { type: 'unwatch'; directory: string }
