import { parentPort, workerData } from 'node:worker_threads'
import { messageOf } from '../../../shared/phrase.ts'
import { Lull } from '../lull.ts'
import type { FromWorker, ToWorker, WorkerData } from './messages.ts'
import { IndexService } from './service.ts'

const send = (message: FromWorker): void => parentPort?.postMessage(message)

const awaitedWatches: (() => void)[] = []
const running = new Map<number, AbortController>()

const { root, lull } = workerData as WorkerData
const service = new IndexService(root, new Lull(lull), {
  add: (directories) =>
    new Promise((resolve) => {
      awaitedWatches.push(resolve)
      send({ type: 'watch', directories })
    }),
  remove: (directory) => send({ type: 'unwatch', directory }),
})

async function answer({ id, method, argument, changes }: ToWorker & { type: 'call' }) {
  const controller = new AbortController()
  running.set(id, controller)
  service.tree.noteChanges(changes)
  try {
    send({ type: 'answer', id, value: await service[method](argument as never, controller.signal) })
  } catch (error) {
    send({ type: 'failure', id, message: messageOf(error) })
  } finally {
    running.delete(id)
  }
}

parentPort?.on('message', (message: ToWorker) => {
  if (message.type === 'call') void answer(message)
  else if (message.type === 'cancel') running.get(message.id)?.abort()
  else awaitedWatches.shift()?.()
})
