import { z } from 'zod'

/** The kinds of work that one rule can allow. Each has a name and a meaning in the locale. */
export const ruleGroup = z.enum(['reading', 'edits', 'tools', 'snippets', 'git'])
export type RuleGroup = z.infer<typeof ruleGroup>

export const ruleMatch = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('group'), name: ruleGroup }),
  /** A simple command whose words begin with `words`, or equal them when `isExact`. */
  z.strictObject({
    kind: z.literal('command'),
    words: z.array(z.string()).min(1),
    isExact: z.boolean(),
  }),
  /** A glob: relative to the folder for writes, absolute for reads outside it. */
  z.strictObject({ kind: z.enum(['read', 'write']), pattern: z.string().min(1).max(4096) }),
  /** One more folder that counts as the project's, by its real path. */
  z.strictObject({ kind: z.literal('folder'), pattern: z.string().min(1).max(4096) }),
  z.strictObject({ kind: z.literal('host'), host: z.string().min(1) }),
  /** Clicking and typing on the pages of a host. */
  z.strictObject({ kind: z.literal('page'), host: z.string().min(1) }),
  /** A variable that the sandbox would withhold. Allowed, every command gets it. */
  z.strictObject({ kind: z.literal('variable'), name: z.string().regex(/^\w+$/) }),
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

export const storedRule = ruleDraft.extend({
  id: z.string(),
  folder: z.string(),
  /** Set when the scope is one conversation. */
  conversationId: z.string().optional(),
  createdAt: z.number(),
})
export type Rule = z.infer<typeof storedRule>

export const secretAnswer = z.enum(['mask', 'withhold', 'reveal'])
export type SecretAnswer = z.infer<typeof secretAnswer>

export interface RememberedSecret {
  id: string
  label: string
  answer: SecretAnswer
  at: number
}
