import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { codeOf, messageOf, UserError } from '../../shared/phrase.ts'
import { whenFreeSync } from './held.ts'
import { replaceFile } from './replace-file.ts'

const stamped = z.looseObject({ v: z.int() })

/** A private JSON file of the app's own, stamped with the version of its format. */
export class JsonFile<Value extends object> {
  readonly path: string
  readonly #version: number
  readonly #schema: z.ZodType<Value>

  constructor(path: string, version: number, schema: z.ZodType<Value>) {
    this.path = path
    this.#version = version
    this.#schema = schema
  }

  /** Undefined if there is no file. Throws for one that is damaged or newer than this release. */
  read(): Value | undefined {
    try {
      const text = whenFreeSync(() => readFileSync(this.path, 'utf8'))
      const { v, ...value } = stamped.parse(JSON.parse(text.trimStart()))
      if (v > this.#version) throw new UserError('common:newerFormat', { path: this.path })
      return this.#schema.parse(value)
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined
      if (error instanceof UserError) throw error
      const detail = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
      throw new UserError('common:damagedFile', { path: this.path, detail })
    }
  }

  write(value: Value): void {
    const text = `${JSON.stringify({ v: this.#version, ...value }, null, 2)}\n`
    replaceFile(this.path, text)
  }
}
