import { z } from 'zod'
import type { FoundRule } from '../../../shared/setup.ts'
import { type Bases, foundRule, patternIn, ruleFrom } from './permissions.ts'

const effect = z.enum(['allow', 'ask', 'deny'])
const entry = z.object({ action: z.string(), resource: z.string(), effect })
type Entry = z.infer<typeof entry>

const byResource = z.union([
  effect.transform((all) => ({ '*': all })),
  z.record(z.string(), effect),
])
const byAction = z.union([
  effect.transform((all) => ({ '*': { '*': all } })),
  z.record(z.string(), byResource),
])

/** opencode's rules in their order, from the form of either of its versions. */
export const opencodeEntries = z
  .object({ permission: byAction.default({}), permissions: z.array(entry).default([]) })
  .transform(({ permission, permissions }): Entry[] => [
    ...Object.entries(permission).flatMap(([action, rules]) =>
      Object.entries(rules).map(([resource, given]) => ({ action, resource, effect: given })),
    ),
    ...permissions,
  ])

const TOOLS = new Map([
  ['bash', 'Bash'],
  ['shell', 'Bash'],
  ['read', 'Read'],
  ['edit', 'Edit'],
  ['webfetch', 'WebFetch'],
  ['task', 'Task'],
  ['subagent', 'Task'],
])

/** There `*` crosses folders too. */
const asGlob = (resource: string): string =>
  resource.replace(/^\*+\//, '**/').replace(/\/\*$/, '/**')

/** In opencode the last rule that matches wins. Here a denial always does. */
export function rulesFromOpencode(entries: Entry[], path: string, bases: Bases): FoundRule[] {
  return entries.flatMap(({ action, resource, effect: given }, index) => {
    const text = `${action}: ${resource}`
    const tool = TOOLS.get(action) ?? ''
    const exceptions = entries
      .slice(index + 1)
      .filter((later) => later.action === action && later.effect === 'allow')
    const isAll = resource === '*'
    // A default that the modes here stand in for.
    if (isAll && given !== 'deny') return []
    if (tool === 'Read' && given === 'deny' && !/^[~/]/.test(resource)) {
      const lines = [{ resource }, ...exceptions].map((each) =>
        patternIn(bases.relative, asGlob(each.resource)),
      )
      const pattern = lines.join('\n!')
      return foundRule({ decision: given, text, path }, { kind: 'read', pattern })
    }
    const decision = isAll && exceptions.length > 0 ? 'ask' : given
    const inner = tool === 'Bash' ? resource : asGlob(resource).replace(/^\//, '//')
    return { ...ruleFrom(`${tool}(${inner})`, decision, path, bases), text }
  })
}
