import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { shownConversation } from '../../shared/api/desktop.ts'
import { defaultPreferences, preferences } from '../../shared/settings.ts'
import { JsonFile } from '../files/json-file.ts'

const SETTINGS_VERSION = 1

const placement = z.object({
  x: z.int(),
  y: z.int(),
  width: z.int().positive(),
  height: z.int().positive(),
  isMaximized: z.boolean(),
})
export type Placement = z.infer<typeof placement>

const stored = z.object({
  preferences: preferences.partial().default({}),
  recentFolders: z.array(z.string()).default([]),
  removedFolders: z.array(z.string()).default([]),
  shown: shownConversation.nullable().default(null),
  placement: placement.optional(),
})
type Stored = z.infer<typeof stored>

/** settings.json. If it is damaged or newer, the app runs on defaults and leaves it untouched. */
export class Settings {
  readonly #report: (error: unknown) => void
  #file: JsonFile<Stored> | undefined
  #value = stored.parse({})

  constructor(dataDir: string, report: (error: unknown) => void) {
    this.#report = report
    const file = new JsonFile(join(dataDir, 'settings.json'), SETTINGS_VERSION, stored)
    try {
      this.#value = file.read() ?? this.#value
      this.#file = file
    } catch (error) {
      report(error)
    }
  }

  get value(): Readonly<Stored> {
    return this.#value
  }

  get preferences() {
    return { ...defaultPreferences, ...this.#value.preferences }
  }

  /** A change that cannot be saved is reported, and still holds until the app quits. */
  update(change: Partial<Stored>): void {
    const next = { ...this.#value, ...change }
    if (isDeepStrictEqual(next, this.#value)) return
    this.#value = next
    try {
      this.#file?.write(next)
    } catch (error) {
      this.#report(error)
    }
  }
}
