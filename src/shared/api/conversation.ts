import { z } from 'zod'
import { answer } from '../approvals.ts'
import type {
  ConversationSnapshot,
  ConversationSummary,
  ConversationUpdate,
  SearchHit,
} from '../conversation.ts'
import { mode } from '../effects.ts'
import type { ExportedFile } from '../files.ts'
import type { Phrase } from '../phrase.ts'
import type { PersonMessage } from '../log.ts'
import { type Image, imageType, modelChoice } from '../models.ts'
import type { SandboxStatus } from '../sandbox.ts'
import { takes } from './channel.ts'

export const MAX_MESSAGE_LENGTH = 1_000_000
export const MAX_IMAGES = 20

const inConversation = <Shape extends z.ZodRawShape>(shape: Shape) =>
  takes(z.strictObject({ conversationId: z.uuid(), ...shape }))

const outgoing = {
  text: z.string(),
  images: z.array(z.strictObject({ mediaType: imageType, base64: z.base64() })).optional(),
  /** Text files that were dropped or pasted, as they were saved. */
  files: z.array(z.strictObject({ name: z.string(), base64: z.base64() })).optional(),
}
export type Outgoing = z.infer<z.ZodObject<typeof outgoing>>

export const conversationRequests = {
  /** Newest first, of every folder. Sub-agents' conversations are left out. */
  'conversations:list': takes(z.void()).returns<ConversationSummary[]>(),
  'conversations:search': takes(z.strictObject({ query: z.string().min(1) })).returns<
    SearchHit[]
  >(),
  'conversation:create': takes(
    z.strictObject({
      folder: z.string(),
      inWorktree: z.boolean().optional(),
      /** One in which nothing was ever typed will do. */
      reusesEmpty: z.boolean().optional(),
    }),
  ).returns<ConversationSummary>(),
  /** The folder's last conversation, or a new one. */
  'folder:open': takes(z.strictObject({ folder: z.string() })).returns<ConversationSummary>(),
  /** Updates for the conversation follow the snapshot. */
  'conversation:open': inConversation({}).returns<ConversationSnapshot>(),
  'conversation:rename': inConversation({ title: z.string().trim().min(1).max(200) }).returns(),
  'conversation:delete': inConversation({}).returns(),
  /** Copies all that came before the person's message `seq`, which becomes the copy's draft. */
  'conversation:fork': inConversation({ seq: z.int() }).returns<ConversationSummary>(),
  'conversation:export': inConversation({
    format: z.enum(['markdown', 'json']),
  }).returns<ExportedFile>(),
  'conversation:draft': inConversation({ text: z.string() }).returns(),
  'conversation:configure': inConversation({
    mode: mode.optional(),
    model: modelChoice.optional(),
    /** Plan mode is refused while commands run that could write, unless they are to be ended. */
    endsCommands: z.boolean().optional(),
  }).returns(),
  /** `focus` is what the person wants the summary to keep. */
  'conversation:compact': inConversation({
    focus: z.string().max(MAX_MESSAGE_LENGTH).optional(),
  }).returns(),
  /** Cuts the conversation before the person's message `seq`, and hands that message back. */
  'conversation:rewind': inConversation({ seq: z.int() }).returns<PersonMessage>(),
  'conversation:result': inConversation({ seq: z.int() }).returns<string>(),

  'conversation:image': inConversation({
    hash: z.hash('sha256'),
    mediaType: imageType,
  }).returns<Image>(),
  /** Resolves once the message is saved. `/name` at its start loads that skill. */
  'turn:send': inConversation(outgoing).returns(),
  'turn:withdraw': inConversation({ messageId: z.string() }).returns(),
  'turn:stop': inConversation({}).returns(),
  /** Goes on after an error or a pause; after a finished reply, asks for that reply again. */
  'turn:retry': inConversation({}).returns(),
  /** Puts a reply that Retry took back in the place of the present one. */
  'turn:restore-reply': inConversation({ seq: z.int() }).returns(),
  /** The most that a turn may cost before it asks, in US dollars. Null is no limit. */
  'spending:limit': takes(z.void()).returns<number | null>(),
  'spending:set-limit': takes(
    z.strictObject({ perTurn: z.number().positive().nullable() }),
  ).returns(),
  /** Leaves plan mode and has the agent carry out the plan, as the person edited it. */
  'plan:accept': inConversation({
    plan: z.string().min(1),
    mode: mode.exclude(['plan']),
  }).returns(),
  'approval:answer': inConversation({ approvalId: z.uuid(), answer }).returns(),
  'sandbox:status': takes(z.void()).returns<SandboxStatus>(),
  /** The end of its output. Reading it takes nothing from the model. */
  'process:log': inConversation({ processId: z.string() }).returns<string>(),
  'process:stop': inConversation({ processId: z.string() }).returns(),
}

export interface ConversationEvents {
  'engine:problem': Phrase
  'conversation:updated': ConversationUpdate
  'conversation:listed': ConversationSummary
  'conversation:deleted': { conversationId: string }
}
