import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { UserError } from '../../../shared/phrase.ts'
import { removeFile } from '../held.ts'
import { statsOf } from '../stat.ts'

const VERSION = 1

/** The first line of a record. For a write in place, the old and the new bytes follow it. */
const header = z.union([
  z.object({ temporary: z.string() }),
  z.object({ path: z.string(), oldSize: z.int(), newSize: z.int() }),
])

const journalOf = (dataDir: string) => join(dataDir, 'writes')
const lineOf = (fields: z.infer<typeof header>) => `${JSON.stringify({ v: VERSION, ...fields })}\n`

/** Where one folder's unfinished writes are recorded, each in a file of its own. */
export class WriteJournal {
  readonly #directory: string

  constructor(dataDir: string) {
    this.#directory = journalOf(dataDir)
  }

  /** Runs a write that makes this temporary file, and renames it unless it fails. */
  async withTemporary(temporary: string, write: () => Promise<void>): Promise<void> {
    const record = this.#newRecord()
    await this.#run(record, () => {
      fs.writeFileSync(record, lineOf({ temporary }), { mode: 0o600 })
      return write()
    })
  }

  /** Runs a write in place, once both versions are safe on the disk. `guard` may call it off. */
  async overwriting(path: string, next: Buffer, guard: () => void, write: () => Promise<void>) {
    const record = this.#newRecord()
    await this.#run(record, async () => {
      await recordOverwrite(record, path, await fs.promises.readFile(path), next)
      try {
        guard()
      } catch (error) {
        // Whatever the file now holds is not ours to roll back.
        removeFile(record)
        throw error
      }
      await write()
    })
  }

  #newRecord(): string {
    return join(this.#directory, randomUUID())
  }

  /** If the rollback fails too, the next opening finishes it. */
  async #run(record: string, write: () => Promise<void>): Promise<void> {
    fs.mkdirSync(this.#directory, { recursive: true, mode: 0o700 })
    try {
      await write()
    } catch (error) {
      await rollBack(record).catch(() => {})
      throw error
    }
    removeFile(record)
  }
}

async function recordOverwrite(record: string, path: string, old: Buffer, next: Buffer) {
  const line = lineOf({ path, oldSize: old.length, newSize: next.length })
  const file = await open(record, 'w', 0o600)
  try {
    await file.writeFile(Buffer.concat([Buffer.from(line), old, next]))
    await file.sync()
  } finally {
    await file.close()
  }
}

/** Writes over a file without emptying it first, so the room that it has on the disk stays its own. */
export async function overwrite(path: string, bytes: Buffer): Promise<void> {
  const file = await open(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW)
  try {
    await file.writeFile(bytes)
    await file.truncate(bytes.length)
    await file.sync()
  } finally {
    await file.close()
  }
}

/** A mix of the two versions. Anything else is a finished write, or the person's later work. */
function isTorn(now: Buffer, old: Buffer, next: Buffer): boolean {
  if (now.equals(old) || now.equals(next)) return false
  if (now.length < old.length || now.length > Math.max(old.length, next.length)) return false
  return now.every((byte, at) => byte === old[at] || byte === next[at] || byte === 0)
}

/** Undefined for a record that is not whole: its write had not begun. */
function readHeader(record: string, line: string) {
  let stamped
  try {
    stamped = JSON.parse(line)
  } catch {
    return undefined
  }
  if (stamped?.v > VERSION) throw new UserError('common:newerFormat', { path: record })
  return header.safeParse(stamped).data
}

/** Takes back what the write of this record left unfinished, then drops the record. */
async function rollBack(record: string): Promise<void> {
  const bytes = await fs.promises.readFile(record)
  const body = bytes.indexOf('\n') + 1
  const fields = readHeader(record, bytes.toString('utf8', 0, body))
  if (fields && 'temporary' in fields) {
    // The write may be long over, and its folder something else by now.
    if (statsOf(fields.temporary)) removeFile(fields.temporary)
  } else if (fields && bytes.length === body + fields.oldSize + fields.newSize) {
    const split = body + fields.oldSize
    await mend(fields.path, bytes.subarray(body, split), bytes.subarray(split))
  }
  removeFile(record)
}

async function mend(path: string, old: Buffer, next: Buffer): Promise<void> {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isFile()) return
  if (isTorn(await fs.promises.readFile(path), old, next)) await overwrite(path, old)
}

/**
 * Cleans up after writes that a crash cut short. Call it when a folder opens, before any write.
 * Gives the errors of what it could not take back; those records stay for the next opening.
 */
export async function recoverWrites(dataDir: string): Promise<unknown[]> {
  const journal = journalOf(dataDir)
  const failures: unknown[] = []
  const fail = (error: unknown): never[] => {
    failures.push(error)
    return []
  }
  const names = fs.existsSync(journal) ? await fs.promises.readdir(journal).catch(fail) : []
  for (const name of names) await rollBack(join(journal, name)).catch(fail)
  return failures
}
