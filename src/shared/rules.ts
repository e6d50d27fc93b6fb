import { z } from 'zod'

export const ruleMatch = z.discriminatedUnion('kind', [
  /** A simple command whose words begin with `words`, or equal them when `isExact`. */
  z.strictObject({
    kind: z.literal('command'),
    words: z.array(z.string()).min(1),
    isExact: z.boolean(),
  }),
  /** A glob: relative to the folder for writes, absolute for reads outside it. */
  z.strictObject({ kind: z.enum(['read', 'write']), pattern: z.string().min(1) }),
  z.strictObject({ kind: z.literal('host'), host: z.string().min(1) }),
  /** A YAML or MCP tool. The rule is void once the tool's definition has another fingerprint. */
  z.strictObject({ kind: z.literal('tool'), name: z.string(), fingerprint: z.string() }),
])
export type RuleMatch = z.infer<typeof ruleMatch>

export const ruleDraft = z.strictObject({
  decision: z.enum(['allow', 'deny']),
  scope: z.enum(['conversation', 'folder']),
  match: ruleMatch,
})
export type RuleDraft = z.infer<typeof ruleDraft>

export interface Rule extends RuleDraft {
  id: string
  folder: string
  /** Set when the scope is one conversation. */
  conversationId?: string
  createdAt: number
}
