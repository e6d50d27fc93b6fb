import { z } from 'zod'
import { revision } from '../approvals.ts'
import { takes } from './channel.ts'

const question = { conversationId: z.uuid(), approvalId: z.uuid() }
/** A plan is known by the words in which the model proposed it. */
const plan = { conversationId: z.uuid(), proposed: z.string() }

/** What the person makes of a proposal stays with it until they answer. */
export const questionRequests = {
  'approval:revise': takes(z.strictObject({ ...question, revision })).returns(),
  /** A file's text with only these hunks applied. */
  'approval:partial-text': takes(
    z.strictObject({ ...question, callId: z.string(), hunks: z.array(z.int().nonnegative()) }),
  ).returns<string>(),
  /** Answers the agent's own question. Null skips it. */
  'question:answer': takes(
    z.strictObject({
      conversationId: z.uuid(),
      questionId: z.uuid(),
      text: z.string().min(1).nullable(),
    }),
  ).returns(),
  'plan:revise': takes(z.strictObject({ ...plan, text: z.string() })).returns(),
  'plan:revision': takes(z.strictObject(plan)).returns<string | null>(),
}
