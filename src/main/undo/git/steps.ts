/** One change of a ref or of a path in the index. Null where there is none. */
export interface Step {
  key: string
  before: string | null
  after: string | null
}

export function stepsBetween(before: Map<string, string>, after: Map<string, string>): Step[] {
  return Array.from(new Set([...before.keys(), ...after.keys()]), (key) => ({
    key,
    before: before.get(key) ?? null,
    after: after.get(key) ?? null,
  })).filter(isChange)
}

const isChange = ({ before, after }: Step): boolean => before !== after

/** From the first state of each key to its last. */
export const netOf = (steps: Step[]): Step[] =>
  Array.from(Map.groupBy(steps, ({ key }) => key).values(), (chain) => ({
    ...chain.at(-1)!,
    before: chain[0]!.before,
  })).filter(isChange)

/** The moves that take these steps back, and the keys that somebody else has changed too. */
export function takeBack(
  steps: Step[],
  now: Map<string, string>,
): { moves: Step[]; changedSince: string[] } {
  const moves: Step[] = []
  const changedSince: string[] = []
  for (const [key, chain] of Map.groupBy(steps, (step) => step.key)) {
    const [present, target] = [now.get(key) ?? null, chain[0]!.before]
    if (present === target) continue
    const isUnbroken = chain.every(({ after }, index) => {
      const next = chain[index + 1]
      return after === (next ? next.before : present)
    })
    if (isUnbroken) moves.push({ key, before: present, after: target })
    else if (netOf(chain).length > 0) changedSince.push(key)
  }
  return { moves, changedSince }
}
