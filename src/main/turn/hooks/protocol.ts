// What a hook is told and what it answers, in Claude Code's terms.
import { resolve } from 'node:path'
import { z } from 'zod'
import type { ToolCall } from '../../../shared/models.ts'
import { clip } from '../../../shared/text.ts'
import { theirNames } from '../../extensions/tool-names.ts'
import { orUndefined } from '../../files/stat.ts'
import type { PreparedCall } from '../../tools/tool.ts'

const BLOCKING_EXIT_CODE = 2
const MAX_MESSAGE_LENGTH = 10_000

export interface HookOutput {
  exitCode: number | undefined
  stdout: string
  stderr: string
}

/** There is no field for an approval: a hook cannot give one. */
export interface HookAnswer {
  /** Why the call must not run, or the work is not done. */
  objection?: string
  /** Why the person should be asked. */
  question?: string
  forModel?: string
  forPerson?: string
  /** Why the hook itself failed, which blocks nothing. */
  failure?: string
}

const text = z.string().optional().catch(undefined)
const printed = z.object({
  continue: z.boolean().optional().catch(undefined),
  stopReason: text,
  systemMessage: text,
  decision: text,
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: text,
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.unknown().optional(),
    })
    .catch({}),
})

export function answerIn({ exitCode, stdout, stderr }: HookOutput, event: string): HookAnswer {
  const json = printed.safeParse(orUndefined(() => JSON.parse(stdout))).data
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } =
    json?.hookSpecificOutput ?? {}
  const given = permissionDecisionReason ?? json?.reason ?? json?.stopReason ?? stderr.trim()
  const reason = clip(given || 'It gave no reason.', MAX_MESSAGE_LENGTH)
  const halts = json?.continue === false
  const objects =
    exitCode === BLOCKING_EXIT_CODE || json?.decision === 'block' || permissionDecision === 'deny'
  // The hook meant another call to run, so this one is left to the person.
  const asks = permissionDecision === 'ask' || updatedInput !== undefined
  return {
    objection: (event.endsWith('Stop') ? objects && !halts : objects || halts) ? reason : undefined,
    question: asks ? reason : undefined,
    forModel: additionalContext && clip(additionalContext, MAX_MESSAGE_LENGTH),
    forPerson: json?.systemMessage,
    failure: exitCode !== 0 && !objects && !json ? reason : undefined,
  }
}

/** A call under the names that hooks look for, beside our own. */
export function describeCall(call: ToolCall, { effects }: PreparedCall, root: string) {
  const input = z
    .looseObject({})
    .catch({})
    .parse(orUndefined(() => JSON.parse(call.arguments)))
  const isOnFile = ['read_file', 'write_file', 'edit_file'].includes(call.name)
  const [effect] = effects
  const theirs = {
    file_path:
      isOnFile && effect && 'path' in effect ? resolve(root, effect.path ?? '') : undefined,
    old_string: input.old_text ?? input.oldString,
    new_string: input.new_text ?? input.newString,
  }
  const known = Object.entries(theirs).filter(([, value]) => value !== undefined)
  return {
    tool_name: theirNames(call.name)[0] ?? call.name,
    tool_input: { ...input, ...Object.fromEntries(known) },
    tool_use_id: call.id,
  }
}
