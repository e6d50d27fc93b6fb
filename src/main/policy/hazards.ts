import { basename, relative, sep } from 'node:path'
import type { Confinement } from '../../shared/effects.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { isDependencyName, isGenerated, kindOfFolder } from '../folder/kinds.ts'
import { UNDO_LIMITS } from '../../shared/changes.ts'
import { realStores } from '../shell/protected-paths.ts'
import { outerRepository } from '../shell/sandbox/git-paths.ts'
import { statsOf } from '../files/stat.ts'
import { isWithin } from '../files/paths.ts'
import { StatCache } from '../files/stat-cache.ts'
import type { Behaviour, FileUse } from './command/behaviour.ts'
import { ACTIVITIES } from './command/programs.ts'
import { judgingBudget, nameMatcher, walk } from './command/targets.ts'
import { credentialsFor, isPowerName, type Places, POWER_NAMES, powerTest } from './places.ts'

/** A use of a file, with the real paths that it comes to now; null where they cannot be known. */
export type Touch = FileUse & { paths: string[] | null }

const caution = (name: string, path: string) => phrase(`permissions:caution.${name}`, { path })

/** For a target that names no path now, its spelling is all there is to go by. */
function mayNamePower({ target, paths }: Touch): boolean {
  if (paths?.length) return false
  if (target.text.split(' ').some(isPowerName)) return true
  return target.text.split(/[/ ]/).some((name) => {
    const isPattern = paths === null && /^\..*[*?[]/.test(name) && name.length <= 255
    return isPattern && POWER_NAMES.some(nameMatcher(name))
  })
}

function placeHazard(
  touch: Touch,
  isConfined: boolean,
  root: string,
  grantsPower: (path: string) => boolean,
): Phrase | undefined {
  const { action, target } = touch
  const paths = touch.paths ?? []
  if (action === 'reads') return undefined
  const powerful = mayNamePower(touch)
    ? target.text
    : paths.find((path) => isWithin(root, path) && grantsPower(path))
  if (powerful) {
    const isHistory = action === 'deletes' && basename(powerful) === '.git'
    return caution(isHistory ? 'destroysHistory' : 'grantsPower', powerful)
  }
  const outside = paths.filter((path) => !isWithin(root, path))
  if (!outside[0]) return undefined
  return isConfined ? outerGitHazard(action, outside, root) : caution('writesOutside', outside[0])
}

/** The one place outside the folder that matters and that the sandbox lets a command write. */
function outerGitHazard(action: Touch['action'], paths: string[], root: string) {
  const gitFolder = outerRepository(root, new StatCache())?.gitFolder
  if (!gitFolder) return undefined
  if (action === 'deletes' && paths.some((path) => isWithin(path, gitFolder))) {
    return caution('destroysHistory', gitFolder)
  }
  const inside = paths.find((path) => isWithin(gitFolder, path))
  return inside ? caution('grantsPower', inside) : undefined
}

/** Of what is destroyed within the folder, the paths at which to start looking. */
function destroyedBy({ action, paths }: Touch, root: string): string[] {
  if (!paths) return []
  if (action === 'overwrites')
    return paths.filter((path) => isWithin(root, path) && statsOf(path)?.isFile())
  if (action !== 'deletes') return []
  // The sandbox keeps a command from the folder's parent, but not from the folder within it.
  return paths.some((path) => isWithin(path, root))
    ? [root]
    : paths.filter((path) => isWithin(root, path))
}

async function generatedFolderOf(path: string, { root }: Places): Promise<string | undefined> {
  const names = relative(root, path).split(sep)
  for (let depth = 1; depth < names.length; depth++) {
    const folder = names.slice(0, depth)
    if (isGenerated(await kindOfFolder(root, folder.join('/')))) return [root, ...folder].join(sep)
  }
  return undefined
}

/** Undo keeps no repository and no very large file. In build output neither is a loss. */
async function lossAmong(paths: string[], places: Places): Promise<Phrase | undefined> {
  const generated: string[] = []
  for (const { path, isFolder } of walk(paths, judgingBudget(), isDependencyName)) {
    const isHistory = basename(path) === '.git'
    if (!isHistory && (isFolder || (statsOf(path)?.size ?? 0) <= UNDO_LIMITS.fileBytes)) continue
    if (generated.some((folder) => isWithin(folder, path))) continue
    const folder = await generatedFolderOf(path, places)
    if (!folder) return caution(isHistory ? 'destroysHistory' : 'tooLarge', path)
    generated.push(folder)
  }
  return undefined
}

/** A store that lies in a folder which is read whole, as in a search of the home folder. */
function storeWithin(touches: Touch[], { dataDir }: Places): string | undefined {
  const folders = touches
    .flatMap(({ action, paths }) => (action === 'reads' && paths) || [])
    .filter((path) => statsOf(path)?.isDirectory())
  if (folders.length === 0) return undefined
  return realStores(dataDir).find(
    (store) => folders.some((folder) => isWithin(folder, store)) && statsOf(store),
  )
}

/** What makes a command ask in every mode and under every rule. */
export async function hazardsOf(
  invocations: { behaviour: Behaviour; touches: Touch[] }[],
  confinement: Confinement,
  places: Places,
): Promise<Phrase[]> {
  if (confinement === 'read-only') return []
  const touches = invocations.flatMap((each) => each.touches)
  const isConfined = confinement === 'sandboxed'
  const isExposedCredential = isConfined ? () => false : credentialsFor(places)
  const grantsPower = powerTest(places.root)
  const hazards = touches.flatMap((touch) => {
    const credential = touch.paths?.find(isExposedCredential)
    if (credential) return caution('credentials', credential)
    return placeHazard(touch, isConfined, places.root, grantsPower) ?? []
  })
  const store = hazards.length === 0 && !isConfined && storeWithin(touches, places)
  if (store) hazards.push(caution('credentials', store))
  if (
    invocations.some(({ behaviour }) =>
      behaviour.activities.some((name) => ACTIVITIES[name] === 'irreversible'),
    )
  ) {
    hazards.push(phrase('permissions:caution.irreversible'))
  }
  if (hazards.length > 0) return hazards
  const loss = await lossAmong(
    touches.flatMap((touch) => destroyedBy(touch, places.root)),
    places,
  )
  return loss ? [loss] : []
}
