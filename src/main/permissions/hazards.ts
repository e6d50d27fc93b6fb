import { basename } from 'node:path'
import type { Confinement } from '../../shared/effects.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { isWithin } from '../workspace/paths.ts'
import type { Behaviour, FileUse } from './command/behaviour.ts'
import { ACTIVITIES } from './command/programs.ts'
import { type Budget, nameMatcher, statsOf, walk } from './command/targets.ts'
import { grantsPower, isCredential, isPowerName, type Places, POWER_NAMES } from './places.ts'

/** A use of a file, with the real paths that it comes to now; null where they cannot be known. */
export type Touch = FileUse & { paths: string[] | null }

const caution = (name: string, path: string) => phrase(`permissions:caution.${name}`, { path })
const isRebuilt = (name: string) => name === 'node_modules'

function mayNamePower({ target, paths }: Touch): boolean {
  return target.text.split('/').some((segment) => {
    if (isPowerName(segment)) return paths === null || paths.length === 0
    const isPattern = paths === null && /^\..*[*?[]/.test(segment) && segment.length <= 255
    return isPattern && POWER_NAMES.some(nameMatcher(segment))
  })
}

/** A repository inside what is deleted goes with it, and a large file is never copied for undo. */
function lostWithin(paths: string[], budget: Budget): Phrase[] {
  for (const { path } of walk(paths, budget, isRebuilt)) {
    if (basename(path) === '.git') return [caution('destroysHistory', path)]
  }
  return []
}

function fileHazards(touch: Touch, isConfined: boolean, places: Places, budget: Budget): Phrase[] {
  const { action, target } = touch
  const paths = touch.paths ?? []
  const credential = isConfined ? undefined : paths.find((path) => isCredential(path, places))
  if (credential) return [caution('credentials', credential)]
  if (action === 'reads') return []
  const inside = paths.filter((path) => isWithin(places.root, path))
  const powerful = mayNamePower(touch)
    ? target.text
    : inside.find((path) => grantsPower(path, places.root))
  if (powerful) {
    const isHistory = action === 'deletes' && basename(powerful) === '.git'
    return [caution(isHistory ? 'destroysHistory' : 'grantsPower', powerful)]
  }
  const outside = isConfined ? undefined : paths.find((path) => !isWithin(places.root, path))
  if (outside) return [caution('writesOutside', outside)]
  if (action !== 'deletes' && action !== 'moves') return []
  // The sandbox keeps a command from the folder's parent, but not from the folder within it.
  if (paths.some((path) => isWithin(path, places.root))) inside.unshift(places.root)
  return action === 'deletes' ? lostWithin(inside, budget) : []
}

/** What makes a step ask in every mode and under every rule. */
export function hazardsOf(
  step: { behaviour: Behaviour; touches: Touch[] },
  confinement: Confinement,
  places: Places,
  budget: Budget,
): Phrase[] {
  if (confinement === 'read-only') return []
  const isIrreversible = step.behaviour.activities.some(
    (name) => ACTIVITIES[name] === 'irreversible',
  )
  return [
    ...(isIrreversible ? [phrase('permissions:caution.irreversible')] : []),
    ...step.touches.flatMap((touch) =>
      fileHazards(touch, confinement === 'sandboxed', places, budget),
    ),
  ]
}
