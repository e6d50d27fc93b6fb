import { structuredPatch } from 'diff'
import { serve } from '../worker.ts'

const api = {
  /** Undefined if it takes longer than `timeout`. */
  compare: (before: string, after: string, options: { context: number; timeout: number }) =>
    structuredPatch('', '', before, after, '', '', options)?.hunks,
}
export type DiffApi = typeof api

serve(api)
