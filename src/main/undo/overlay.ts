import { readFileSync, readlinkSync, type Stats } from 'node:fs'
import { childPath } from '../../shared/files.ts'
import { Pacer } from '../folder/pacer.ts'
import { onDisk } from '../files/raw-names.ts'
import { isFolder, listNames, statAt, statListed, modeOf, type StatResult } from '../folder/disk.ts'
import {
  isSame,
  MAX_DIFF_BYTES,
  type PathState,
  type Side,
  type State,
  type Step,
} from './state.ts'

/** The walk ends here, however much more a command made or deleted. */
const MAX_STEPS = 100_000

const typeOf = (stats: Stats): PathState['type'] =>
  stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'link'

/** What lies at a path of either layer. Content that cannot be read counts as too large. */
export function sideAt(layer: string, path: string): Side {
  const found = statAt(layer, path)
  if (typeof found === 'string') return null
  const side = { type: typeOf(found), mode: modeOf(found), bytes: null }
  const place = onDisk(layer, path)
  try {
    if (side.type === 'link') return { ...side, bytes: Buffer.from(`${readlinkSync(place)}\n`) }
    const isShown = side.type === 'file' && found.size <= MAX_DIFF_BYTES
    return isShown ? { ...side, bytes: readFileSync(place) } : side
  } catch {
    return side
  }
}

/** Reads what a command did out of an overlay's upper layer. A whiteout there looks absent. */
export class OverlayChanges {
  readonly #lower: string
  readonly #upper: string
  readonly #steps: Step[] = []
  readonly #pacer = new Pacer()
  /** The lower entries that the upper layer does not mention, by folder. */
  readonly #unmentioned: string[][] = []

  constructor(lower: string, upper: string) {
    this.#lower = lower
    this.#upper = upper
  }

  /**
   * A folder that was deleted and made again hides all below it, and says so only in an extended
   * attribute. So `missingOf` is asked, through the overlay, about one old entry of each folder.
   */
  async read(missingOf: (paths: string[]) => Promise<boolean[]>): Promise<Step[]> {
    await this.#compareFolders('', true)
    const witnesses = this.#unmentioned.map(([first]) => first!)
    const isOpaque = witnesses.length > 0 ? await missingOf(witnesses) : []
    for (const path of this.#unmentioned.filter((_, index) => isOpaque[index]).flat()) {
      await this.#compare(path, statListed(this.#lower, path), 'absent')
    }
    return this.#steps
  }

  async #compareFolders(folder: string, isInLower: boolean): Promise<void> {
    const names = new Set(listNames(this.#upper, folder))
    for (const name of names) {
      const path = childPath(folder, name)
      const old = isInLower ? statListed(this.#lower, path) : 'absent'
      await this.#compare(path, old, statListed(this.#upper, path))
    }
    if (!isInLower || !folder) return
    const others = (listNames(this.#lower, folder) ?? []).filter((name) => !names.has(name))
    if (others.length > 0) this.#unmentioned.push(others.map((name) => childPath(folder, name)))
  }

  async #compare(path: string, old: StatResult, now: StatResult): Promise<void> {
    if (this.#steps.length >= MAX_STEPS) return
    if (this.#pacer.isDue) await this.#pacer.pause()
    const isEqual = this.#hasSameContent(path, old, now)
    const before = stateOf(old, isEqual ? '' : 'before')
    const after = stateOf(now, isEqual ? '' : 'after')
    if (!isSame(before, after)) this.#steps.push({ path, before, after })
    if (isFolder(now)) return this.#compareFolders(path, isFolder(old))
    for (const name of (isFolder(old) && listNames(this.#lower, path)) || []) {
      const inner = childPath(path, name)
      await this.#compare(inner, statListed(this.#lower, inner), 'absent')
    }
  }

  /** Merely opening a file for writing copies it up. */
  #hasSameContent(path: string, old: StatResult, now: StatResult): boolean {
    if (typeof old === 'string' || typeof now === 'string') return false
    if (old.isDirectory() && now.isDirectory()) return true
    if (old.size !== now.size) return false
    const [one, other] = [this.#lower, this.#upper].map((layer) => sideAt(layer, path)?.bytes)
    return one && other ? Buffer.compare(one, other) === 0 : old.mtimeMs === now.mtimeMs
  }
}

const stateOf = (found: StatResult, content: string): State =>
  typeof found === 'string' ? null : { type: typeOf(found), mode: modeOf(found), content }
