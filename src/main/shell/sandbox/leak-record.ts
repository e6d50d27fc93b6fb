import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { UserError } from '../../../shared/phrase.ts'
import type { Guard } from '../../../shared/sandbox.ts'
import { JsonFile } from '../../files/json-file.ts'

const saved = z.object({ guards: z.array(z.string()) })

/** The guards that have failed on this machine. It is a file, because another process may check them. */
export class LeakRecord {
  readonly #file: JsonFile<z.infer<typeof saved>>
  /** What could not be saved still holds until the app quits. */
  #unsaved: Guard[] = []

  constructor(dataDir: string) {
    this.#file = new JsonFile(join(dataDir, 'sandbox-leaks.json'), 1, saved)
  }

  /** Throws for a file that is damaged or newer. */
  get guards(): string[] {
    return (existsSync(this.#file.path) && this.#file.read()?.guards) || this.#unsaved
  }

  throwIfAny(): void {
    if (this.guards.length > 0) throw new UserError('check:sandboxOff')
  }

  add(guards: Guard[]): void {
    if (guards.length === 0) return
    try {
      this.#file.write({ guards: [...new Set([...this.guards, ...guards])] })
    } catch {
      this.#unsaved = guards
    }
  }

  clear(): void {
    this.#unsaved = []
    rmSync(this.#file.path, { force: true })
  }
}
