import type { Entry } from './log.ts'

export function hostsAllowedIn(entry: Entry): string[] {
  if (entry.type === 'result') return entry.details?.hosts ?? []
  if (entry.type !== 'decision' || !entry.isAllowed) return []
  return entry.effects.flatMap((effect) => (effect.kind === 'network' ? effect.host : []))
}
