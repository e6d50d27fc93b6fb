import { IgnoredFolders } from '../../folder/ignored-folders.ts'
import type { Store } from './store.ts'

/** Earlier versions that nothing refers to are collected once this share of the quota is added. */
const COLLECT_AFTER_SHARE = 1 / 32

/** Keeps a store within its quota, giving up first what is least missed. */
export class Quota {
  readonly #root: string
  readonly #store: Store
  readonly #bytes: number
  #bytesWhenTidy: number

  constructor(root: string, store: Store, bytes: number) {
    this.#root = root
    this.#store = store
    this.#bytes = bytes
    this.#bytesWhenTidy = store.blobs.bytes
  }

  get isDue(): boolean {
    return this.#store.blobs.bytes - this.#bytesWhenTidy > this.#bytes * COLLECT_AFTER_SHARE
  }

  /** The records from `keepFrom` on stay, with what their files held at first. */
  async tidy(keepFrom: number): Promise<void> {
    if (!this.isDue) return
    const { blobs, records } = this.#store
    blobs.collect()
    if (this.#isCrowded()) {
      const hashes = await this.#expendable(keepFrom)
      while (hashes.length > 0 && this.#isCrowded()) {
        records.giveUp(hashes.splice(0, Math.ceil(hashes.length / 2)))
        blobs.collect()
      }
    }
    while (this.#isCrowded() && records.dropOldest(keepFrom)) blobs.collect()
    this.#bytesWhenTidy = blobs.bytes
  }

  #isCrowded(): boolean {
    const { blobs } = this.#store
    return blobs.bytes > this.#bytes * 0.75 && blobs.historyBytes > this.#bytes / 4
  }

  /** Bulky versions, oldest first: those of ignored files, and then the others. */
  async #expendable(keepFrom: number): Promise<string[]> {
    const versions = this.#store.records.bulkyVersions(keepFrom)
    const paths = [...new Set(versions.map(({ path }) => path))]
    const git = new IgnoredFolders(this.#root, () => paths)
    const ignored = new Set<string>()
    for (const path of paths) if (await git.has(path)) ignored.add(path)
    const rank = ({ path }: { path: string }) => Number(!ignored.has(path))
    return versions.sort((one, other) => rank(one) - rank(other)).map(({ hash }) => hash)
  }
}
