import type { Handlers } from '../../shared/api/channel.ts'
import type { questionRequests } from '../../shared/api/questions.ts'
import type { Engine } from '../session/engine.ts'

export function questionHandlers(engine: Engine): Handlers<typeof questionRequests> {
  const queueOf = (id: string) => engine.conversation(id).controls.approvals
  return {
    'approval:revise': ({ conversationId, approvalId, revision }) =>
      queueOf(conversationId).revise(approvalId, revision),
    'approval:partial-text': ({ conversationId, approvalId, callId, hunks }) =>
      queueOf(conversationId).partialText(approvalId, callId, hunks),
    'question:answer': ({ conversationId, questionId, text }) =>
      engine.conversation(conversationId).controls.inquiry.answer(questionId, text),
    'plan:revise'({ conversationId, ...plan }) {
      engine.store.get(conversationId).editedPlan = plan
    },
    'plan:revision'({ conversationId, proposed }) {
      const plan = engine.store.get(conversationId).editedPlan
      return plan?.proposed === proposed ? plan.text : null
    },
  }
}
