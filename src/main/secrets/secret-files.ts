import { readFileSync, statSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { Queue } from '../files/queue.ts'
import { stampOf } from '../files/stamp.ts'
import { orUndefined } from '../files/stat.ts'
import { decodeText } from '../files/text/text.ts'
import type { Folder } from '../folder/folder.ts'
import { mayHoldSecrets } from '../folder/kinds.ts'
import { type KnownSecret, secretsIn } from './known.ts'

const MAX_FILE_BYTES = 1024 * 1024

/** The text of a small regular file. */
export async function readSmallText(path: string, maxBytes: number): Promise<string> {
  const stats = orUndefined(() => statSync(path))
  const bytes = stats?.isFile() && stats.size <= maxBytes && orUndefined(() => readFileSync(path))
  return (bytes && (await decodeText(bytes))?.text) || ''
}

/** The secrets in .env and key files: those of the folder, and any other that was named. */
export class SecretFiles {
  readonly #folder: Pick<Folder, 'root' | 'inventory'>
  readonly #reads = new Queue()
  readonly #named = new Set<string>()
  readonly #files = new Map<string, { stamp: string; secrets: KnownSecret[] }>()

  constructor(folder: Pick<Folder, 'root' | 'inventory'>) {
    this.#folder = folder
  }

  /** Counts the file, if it is of this kind, even where no walk of the folder would reach it. */
  note(path: string, cwd = this.#folder.root): void {
    if (!mayHoldSecrets(basename(path))) return
    const absolute = resolve(cwd, path)
    // On Windows, even a stat of such a path connects to the host that it names.
    const isOnOtherHost = absolute.startsWith('\\\\') && !isWithin(this.#folder.root, absolute)
    if (!isOnOtherHost) this.#named.add(absolute)
  }

  /** As the files are now. */
  current(): Promise<KnownSecret[]> {
    return this.#reads.run(async () => {
      const listed = await this.#folder.inventory.secretFiles()
      const paths = new Set([...listed, ...this.#named, ...this.#files.keys()])
      this.#named.clear()
      for (const path of paths) await this.#read(path)
      return Array.from(this.#files.values(), ({ secrets }) => secrets).flat()
    })
  }

  async #read(path: string): Promise<void> {
    const stats = orUndefined(() => statSync(path, { throwIfNoEntry: false }))
    if (!stats) return void this.#files.delete(path)
    const stamp = stampOf(stats)
    if (stamp === this.#files.get(path)?.stamp) return
    const text = await readSmallText(path, MAX_FILE_BYTES)
    this.#files.set(path, { stamp, secrets: secretsIn(basename(path), text) })
  }
}
