import { z } from 'zod'
import type { Uncovered } from './changes.ts'
import type { FileDiff } from './diff.ts'
import type { CommandEffect, PageEffect, UnknownEffect } from './effects.ts'
import type { Phrase } from './phrase.ts'
import { ruleDraft, type RuleMatch } from './rules.ts'
import type { Hook } from './setup.ts'

export interface Consequence {
  kind: 'reads' | 'writes' | 'deletes' | 'network' | 'irreversible' | 'unknown' | 'harmless'
  words: Phrase
}

/** One simple command of a command line, with what the app worked out that it does. */
export interface CommandPart {
  source: string
  consequences: Consequence[]
}

export interface ProposedWrite {
  callId: string
  diff: FileDiff
  isNew: boolean
  /** Left out for UTF-8. */
  encoding?: string
  /** The whole text after the write, for the person to edit. Left out for very large files. */
  content?: string
}

export interface FoundSecret {
  /** Names the secret without revealing it. */
  id: string
  /** What it looks like, or the variable that holds it. */
  label: string
  /** Its first and last few characters. */
  glimpse: string
}

export interface ServerOffer {
  name: string
  /** The command line, or the address of a remote server. */
  target: string
  /** The names of the variables and headers that it would receive. */
  variables: string[]
  confinement: UnknownEffect['confinement']
}

export type Question =
  | {
      kind: 'command'
      effect: CommandEffect
      parts: CommandPart[]
      beyondUndo: Uncovered[]
      canEdit: boolean
      canPreview: boolean
    }
  | { kind: 'write'; writes: ProposedWrite[]; beyondUndo: Uncovered[] }
  | { kind: 'read'; paths: string[] }
  | { kind: 'host'; host: string; port: number; url?: string; isLocal?: boolean }
  | { kind: 'page'; effect: PageEffect }
  | { kind: 'tool'; effect: UnknownEffect }
  /** Without an `origin`, `source` is the tool whose result holds them. */
  | { kind: 'secret'; source: string; origin?: 'message' | 'file'; secrets: FoundSecret[] }
  /** In US dollars: what the turn has cost, and the person's limit for one. */
  | { kind: 'spending'; spent: number; limit: number }
  | { kind: 'hooks'; hooks: Hook[]; confinement: CommandEffect['confinement'] }
  | { kind: 'servers'; file: string; servers: ServerOffer[] }

export interface Approval {
  id: string
  conversationId: string
  /** The sub-agent that asks, if it is not the conversation's own agent. */
  asker?: string
  question: Question
  /** Why this deserves a second look. */
  cautions: Phrase[]
  /** The rules that "Always" would make. Empty where no rule may answer. */
  suggestions: RuleMatch[]
  /** Rules that cover the same call and less besides, for the person to take instead. */
  narrower?: RuleMatch[]
  /** Why there are no suggestions. */
  whyNoRule?: Phrase
  /** Set at the one question that offers auto mode. */
  offersAuto?: boolean
  /** What the person has made of it so far. */
  revision?: Revision
}

const writeChoice = z.strictObject({
  callId: z.string(),
  /** The hunks to apply, by index. Left out, all are; empty, the write is denied. */
  hunks: z.array(z.int().nonnegative()).optional(),
  /** The person's own version of the whole text. It takes the place of `hunks`. */
  content: z.string().optional(),
  /** The write is denied, whatever else is chosen. */
  isLeftOut: z.boolean().optional(),
})
export type WriteChoice = z.infer<typeof writeChoice>

export const revision = z.strictObject({
  /** The person's own version of the command. */
  command: z.string().optional(),
  writes: z.array(writeChoice).optional(),
  /** Told to the model with each call that is denied or left out. */
  reason: z.string().optional(),
})
export type Revision = z.infer<typeof revision>

/** Whether the person has changed a proposal, or begun to give a reason against it. */
export const hasChoices = ({
  revision: { command, writes, reason } = {},
}: {
  revision?: Revision
}): boolean => command !== undefined || Boolean(writes?.length) || Boolean(reason?.trim())

export const answer = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('approve'),
    ...revision.shape,
    rules: z.array(ruleDraft).optional(),
    /** Sends a secret as it is, where plain approval masks it. */
    unmasked: z.boolean().optional(),
  }),
  z.strictObject({
    action: z.literal('deny'),
    reason: z.string().optional(),
    rules: z.array(ruleDraft).optional(),
  }),
  z.strictObject({ action: z.literal('one-by-one'), ...revision.shape }),
])
export type Answer = z.infer<typeof answer>

/** `default` is what never asks, such as a read in the folder; `policy` what is always refused. */
export type Decider = 'user' | 'rule' | 'mode' | 'default' | 'policy'
