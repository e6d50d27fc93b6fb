// The head of a request holds words that are not the app's: a branch's name, and all that tool
// files and servers say of themselves.
import type { EventOf } from '../../shared/log.ts'
import { builtInTools } from '../tools/registry.ts'
import type { Agent } from './agent.ts'
import { scanOther } from './scan.ts'

type Head = Pick<EventOf<'context'>, 'system' | 'tools'>
type Spec = Head['tools'][number]

const WITHHELD = '(withheld)'

/** One scan does for all the parts, unless it finds something. */
async function scanParts(agent: Agent, parts: string[], name: string, signal: AbortSignal) {
  const whole = parts.join('\n')
  if ((await scanOther(agent, whole, name, signal)) === whole) return parts
  const scanned: string[] = []
  for (const part of parts) scanned.push((await scanOther(agent, part, name, signal)) ?? WITHHELD)
  return scanned
}

/** Undefined if its very name holds a secret. */
async function scanSpec(agent: Agent, spec: Spec, signal: AbortSignal) {
  const { source: _, ...sent } = spec
  const texts: string[] = []
  const json = JSON.stringify(sent, (_key, value: unknown) =>
    typeof value === 'string' ? String(texts.push(value) - 1) : value,
  )
  const scanned = await scanParts(agent, texts, spec.name, signal)
  if (scanned === texts) return spec
  const masked = JSON.parse(json, (_key, value: unknown) =>
    typeof value === 'string' ? scanned[Number(value)] : value,
  ) as Spec
  return masked.name === spec.name ? { ...spec, ...masked } : undefined
}

/** The head as it may leave. What `sent` has already is not scanned again. */
export async function scanHead(
  agent: Agent,
  head: Head,
  sent: Head | undefined,
  signal: AbortSignal,
): Promise<Head> {
  const textOf = ({ name, description, parameters }: Spec) =>
    JSON.stringify([name, description, parameters])
  const known = new Set(
    [...builtInTools.map(({ spec }) => spec), ...(sent?.tools ?? [])].map(textOf),
  )
  const tools: Spec[] = []
  for (const spec of head.tools) {
    const scanned = known.has(textOf(spec)) ? spec : await scanSpec(agent, spec, signal)
    if (scanned) tools.push(scanned)
  }
  if (head.system === sent?.system) return { system: head.system, tools }
  const lines = await scanParts(agent, head.system.split('\n'), 'system prompt', signal)
  return { system: lines.join('\n'), tools }
}
