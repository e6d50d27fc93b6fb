import { readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { entriesIn, orUndefined, statsOf } from '../files/stat.ts'
import { decodeText } from '../files/text/text.ts'
import type { FolderWatcher } from '../folder/watcher.ts'
import { type KnownSecret, mayHoldSecrets, secretsIn } from './known.ts'

const MAX_FILE_BYTES = 1024 * 1024
const MAX_PENDING = 50_000
const MAX_FOLDERS = 50_000
const SLICE_MS = 1
const SKIPPED = /^(\.git|node_modules|\.?venv|site-packages|__pycache__|\.cache|target|Pods)$/

/** The text of a small regular file. */
export async function readSmallText(path: string, maxBytes: number): Promise<string> {
  const stats = orUndefined(() => statSync(path))
  const bytes = stats?.isFile() && stats.size <= maxBytes && orUndefined(() => readFileSync(path))
  return (bytes && (await decodeText(bytes))?.text) || ''
}

/** The secrets in a folder's .env and key files, at any depth, ignored by git or not. */
export class SecretFiles {
  readonly #root: string
  readonly #watcher: FolderWatcher
  readonly #unsubscribe: () => void
  readonly #watches = new Map<string, () => void>()
  readonly #files = new Map<string, { stamp?: string; secrets: KnownSecret[] }>()
  /** Paths to look at again. The empty one is the whole folder. */
  readonly #pending = new Set([''])
  #latest: Promise<unknown>
  #isDisposed = false

  constructor(root: string, watcher: FolderWatcher) {
    this.#root = root
    this.#watcher = watcher
    this.#unsubscribe = watcher.subscribe((path) => {
      this.#pending.add(path === null || this.#pending.size > MAX_PENDING ? '' : path)
    })
    this.#latest = Promise.allSettled([setImmediate().then(() => this.#refresh())])
  }

  /** As the files are now. */
  current(): Promise<KnownSecret[]> {
    const refresh = () => this.#refresh()
    const secrets = this.#latest.then(refresh, refresh)
    this.#latest = secrets
    return secrets
  }

  dispose(): void {
    this.#isDisposed = true
    this.#unsubscribe()
    for (const release of this.#watches.values()) release()
    this.#watches.clear()
  }

  async #refresh(): Promise<KnownSecret[]> {
    const changed = this.#pending.has('') ? [''] : [...this.#pending]
    this.#pending.clear()
    await this.#explore(changed.filter((path) => this.#note(path)))
    for (const [path, file] of this.#files) {
      const stats = orUndefined(() => statSync(join(this.#root, path), { throwIfNoEntry: false }))
      const stamp = stats && `${stats.ino}:${stats.size}:${stats.ctimeMs}`
      if (!stamp) this.#files.delete(path)
      else if (stamp !== file.stamp) {
        const text = await readSmallText(join(this.#root, path), MAX_FILE_BYTES)
        this.#files.set(path, { stamp, secrets: secretsIn(posix.basename(path), text) })
      }
    }
    return Array.from(this.#files.values(), ({ secrets }) => secrets).flat()
  }

  /** Takes in a changed path, and says whether it is a folder to explore. */
  #note(path: string): boolean {
    if (path.split('/').some((name) => SKIPPED.test(name))) return false
    if (statsOf(join(this.#root, path))?.isDirectory()) return true
    if (mayHoldSecrets(posix.basename(path))) this.#files.set(path, { secrets: [] })
    if (this.#watches.has(path)) this.#unwatchUnder(path)
    return false
  }

  #unwatchUnder(folder: string): void {
    for (const [path, release] of this.#watches) {
      if (path !== folder && !path.startsWith(`${folder}/`)) continue
      release()
      this.#watches.delete(path)
    }
  }

  async #explore(folders: string[]): Promise<void> {
    let pause = performance.now() + SLICE_MS
    for (const folder of folders) {
      if (performance.now() > pause) {
        await setImmediate()
        pause = performance.now() + SLICE_MS
      }
      if (this.#isDisposed) return
      if (!this.#watches.has(folder)) {
        if (this.#watches.size >= MAX_FOLDERS) continue
        this.#watches.set(folder, this.#watcher.watch(folder))
      }
      for (const entry of entriesIn(join(this.#root, folder))) {
        if (entry.isDirectory()) {
          if (!SKIPPED.test(entry.name)) folders.push(posix.join(folder, entry.name))
        } else if (mayHoldSecrets(entry.name)) {
          const path = posix.join(folder, entry.name)
          if (!this.#files.has(path)) this.#files.set(path, { secrets: [] })
        }
      }
    }
  }
}
