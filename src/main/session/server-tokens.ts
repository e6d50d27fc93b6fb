import { hash } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import type { TokenStore } from '../extensions/mcp/surroundings.ts'
import { JsonFile } from '../files/json-file.ts'
import { orUndefined } from '../files/stat.ts'
import { type Keyring, Keys, type StoredKey, storedKey } from '../model/keys.ts'

const saved = z.object({ tokens: z.record(z.string(), storedKey) })

/** An address may itself hold a secret. */
const idOf = (url: string): string => hash('sha256', url)

/** The sign-ins of MCP servers, kept as providers' keys are. */
export class ServerTokens implements TokenStore {
  readonly #file: JsonFile<z.infer<typeof saved>>
  readonly #keys: Keys
  readonly #opened = new Map<string, string>()

  constructor(dataDir: string, keyring: Keyring) {
    this.#file = new JsonFile(join(dataDir, 'mcp-tokens.json'), 1, saved)
    this.#keys = new Keys(keyring)
  }

  has(url: string): boolean {
    const key = this.#keyOf(url)
    return key !== undefined && this.#keys.state(key) !== 'missing'
  }

  read(url: string): string | undefined {
    if (this.#opened.has(url)) return this.#opened.get(url)
    const key = this.#keyOf(url)
    const text = key && orUndefined(() => this.#keys.reveal({ name: '', baseUrl: url, key }))
    if (text) this.#opened.set(url, text)
    return text
  }

  save(url: string, text: string, allowsPlainText: boolean): void {
    const key = this.#keys.store(text, url, allowsPlainText)
    this.#file.write({ tokens: { ...this.#file.read()?.tokens, [idOf(url)]: key } })
    this.#opened.set(url, text)
  }

  replace(url: string, text: string): void {
    const key = this.#keyOf(url)
    if (key) this.save(url, text, key.kept === 'plain')
  }

  forget(url: string): void {
    this.#opened.delete(url)
    const { [idOf(url)]: key, ...tokens } = this.#file.read()?.tokens ?? {}
    if (key) this.#file.write({ tokens })
  }

  /** A damaged file stops no server that needs no sign-in. Saving to it says what is wrong. */
  #keyOf(url: string): StoredKey | undefined {
    return orUndefined(() => this.#file.read())?.tokens[idOf(url)]
  }
}
