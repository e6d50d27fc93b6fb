import { closeSync, openSync, rmSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '../files/stat.ts'

export const MAX_FILE_BYTES = 32 * 1024 * 1024
const MAX_FILES = 8

/** Long output, kept for the model to page and search. A full disk costs the file, not the command. */
export class OutputFile {
  readonly path: string
  hasFailed = false
  #descriptor: number | undefined

  constructor(path: string) {
    this.path = path
  }

  /** `bytes` is a latin1 string. */
  append(bytes: string): void {
    if (this.hasFailed) return
    try {
      this.#descriptor ??= openSync(this.path, 'wx', 0o600)
      this.hasFailed = writeSync(this.#descriptor, bytes, null, 'latin1') < bytes.length
    } catch {
      this.hasFailed = true
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor)
    this.#descriptor = undefined
  }
}

/** Holds the newest few files of a conversation. */
export class OutputFolder {
  readonly path: string
  #count = 0

  constructor(path: string) {
    this.path = path
  }

  create(): OutputFile {
    this.#count += 1
    // On Windows another program may have it open. It then goes with the conversation.
    orUndefined(() => rmSync(this.#nameOf(this.#count - MAX_FILES), { force: true }))
    return new OutputFile(this.#nameOf(this.#count))
  }

  #nameOf = (number: number) => join(this.path, `${number}.log`)
}
