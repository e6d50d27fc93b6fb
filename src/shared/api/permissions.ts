import { z } from 'zod'
import type { LedgerRow } from '../conversation.ts'
import { type RememberedSecret, type Rule, ruleMatch, ruleDraft } from '../rules.ts'
import type { ExportedFile } from '../files.ts'
import { takes } from './channel.ts'

/** A ledger row with its effects put into one line. */
export interface LedgerLine extends Omit<LedgerRow, 'effects'> {
  subject: string
}

export interface LedgerPage {
  lines: LedgerLine[]
  total: number
}

/** The past calls that some rules would have allowed. Identical calls are listed once. */
export interface RuleTrial {
  total: number
  denied: number
  /** The first few, those that the person denied before the others. */
  calls: { subject: string; count: number; wasDenied: boolean }[]
}

const ledgerFilter = z.enum(['all', 'user', 'rule', 'mode', 'blocked'])
export type LedgerFilter = z.infer<typeof ledgerFilter>

const inFolder = <Shape extends z.ZodRawShape>(shape: Shape) =>
  takes(z.strictObject({ folder: z.string(), ...shape }))

const search = { query: z.string(), filter: ledgerFilter }

export const permissionsRequests = {
  /** Of every folder. */
  'rules:list': takes(z.void()).returns<readonly Rule[]>(),
  'rules:add': inFolder({ decision: ruleDraft.shape.decision, match: ruleMatch }).returns(),
  'rules:remove': takes(z.strictObject({ id: z.string() })).returns(),
  'rules:try': takes(
    z.strictObject({ conversationId: z.uuid(), matches: z.array(ruleMatch) }),
  ).returns<RuleTrial>(),
  'secrets:list': inFolder({}).returns<RememberedSecret[]>(),
  'secrets:forget': inFolder({ id: z.string() }).returns(),
  /** The logs are read once, and kept for further searches until `ledger:close`. */
  'ledger:search': inFolder({
    ...search,
    offset: z.int().nonnegative(),
    limit: z.int().positive().max(1000),
  }).returns<LedgerPage>(),
  /** The rows that match. */
  'ledger:export': inFolder({ ...search, format: z.enum(['csv', 'json']) }).returns<ExportedFile>(),
  'ledger:close': takes(z.void()).returns(),
}
