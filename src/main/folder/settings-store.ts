import { join } from 'node:path'
import { type ProjectSettings, projectSettings } from '../../shared/project-settings.ts'
import { JsonFile } from '../files/json-file.ts'

/** The person's settings for one project. */
export class SettingsStore {
  readonly #file: JsonFile<ProjectSettings>
  #value: ProjectSettings | undefined

  constructor(projectDataDir: string) {
    this.#file = new JsonFile(join(projectDataDir, 'settings.json'), 1, projectSettings)
  }

  /** A damaged or newer file grants nothing, and `update` says what is wrong with it. */
  get value(): Readonly<ProjectSettings> {
    try {
      return this.#read()
    } catch {
      return {}
    }
  }

  update(change: Partial<ProjectSettings>): void {
    this.#write({ ...this.#read(), ...change })
  }

  clear(): void {
    this.#write({})
  }

  #read(): ProjectSettings {
    return (this.#value ??= this.#file.read() ?? {})
  }

  #write(value: ProjectSettings): void {
    this.#file.write(value)
    this.#value = value
  }
}
