import { parentPort, workerData } from 'node:worker_threads'
import { structuredPatch } from 'diff'

export interface DiffJob {
  before: string
  after: string
  context: number
  timeout: number
}

const { before, after, context, timeout }: DiffJob = workerData
parentPort?.postMessage(structuredPatch('', '', before, after, '', '', { context, timeout })?.hunks)
