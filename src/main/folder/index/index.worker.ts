import { workerData } from 'node:worker_threads'
import { serve } from '../../files/worker.ts'
import type { Changes } from '../subscription.ts'
import type { Watches } from './live-tree.ts'
import { IndexService } from './service.ts'

export type Method = Exclude<keyof IndexService, 'tree' | 'doubt'>

type News = Changes & { isInDoubt: boolean }

const running = new Map<number, AbortController>()

const api = {
  /** Calls a method of the service, which first learns what changed since the last call. */
  async run(id: number, method: Method, argument: unknown, news: News): Promise<unknown> {
    const controller = new AbortController()
    running.set(id, controller)
    service.tree.noteChanges(news.isComplete ? news.paths : null)
    if (news.isInDoubt) service.doubt()
    try {
      return await service[method](argument as never, controller.signal)
    } finally {
      running.delete(id)
    }
  },
  cancel: (id: number): void => running.get(id)?.abort(),
}
export type IndexApi = typeof api

const service = new IndexService(workerData as string, serve<Watches>(api))
