import { readFileSync, writeFileSync } from 'node:fs'
import type { Turn } from '../support/scripted-model.ts'

/** One thing that the person or the model did: a name from actions.ts, and its arguments. */
export interface JobStep {
  action: string
  turn?: Turn
  /** A prompt was open, so this is part of its answer. */
  onPrompt?: boolean
  [argument: string]: unknown
}

const VERSION = 1
/** Stands for the job's folder, so that the job can be played in another copy. */
const FOLDER = '{{folder}}'

const replacing = (from, to) => (_, value) =>
  typeof value === 'string' ? value.replaceAll(from, () => to) : value

export function saveJob(path: string, steps: JobStep[], folder: string): void {
  // Not where it only begins the name of a neighbour, as /a/app does in /a/app-old.
  const whole = new RegExp(`${RegExp.escape(folder)}(?![\\w-]|\\.\\w)`, 'g')
  const job = { version: VERSION, steps }
  writeFileSync(path, `${JSON.stringify(job, replacing(whole, FOLDER), 2)}\n`)
}

export function loadJob(path: string, folder: string): JobStep[] {
  const job = JSON.parse(readFileSync(path, 'utf8'), replacing(FOLDER, folder))
  if (job.version !== VERSION) throw new Error(`${path} is not a job of version ${VERSION}.`)
  return job.steps
}
