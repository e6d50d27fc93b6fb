import { z } from 'zod'
import { UserError } from '../../shared/phrase.ts'
import type { KeyState } from '../../shared/providers.ts'

/** The operating system's encryption. */
export interface Keyring {
  /** False where it would only obscure the key. */
  isAvailable(): boolean
  seal(text: string): Buffer
  open(sealed: Buffer): string
}

export const storedKey = z.discriminatedUnion('kept', [
  z.object({ kept: z.literal('sealed'), base64: z.string() }),
  z.object({ kept: z.literal('plain'), text: z.string() }),
  z.object({ kept: z.literal('this-run'), ticket: z.string() }),
  z.object({ kept: z.literal('none') }),
])
export type StoredKey = z.infer<typeof storedKey>

interface KeyHolder {
  name: string
  baseUrl: string
  key: StoredKey
}

/** Turns keys into what may be written to disk, and back. */
export class Keys {
  readonly #keyring: Keyring
  readonly #forThisRun = new Map<string, string>()

  constructor(keyring: Keyring) {
    this.#keyring = keyring
  }

  store(key: string, baseUrl: string, allowsPlainText: boolean): StoredKey {
    if (!key) return { kept: 'none' }
    if (this.#keyring.isAvailable()) {
      // Sealed with its address, a key cannot be sent elsewhere by an edit of the file.
      return { kept: 'sealed', base64: this.#keyring.seal(`${baseUrl}\n${key}`).toString('base64') }
    }
    if (allowsPlainText) return { kept: 'plain', text: key }
    const ticket = crypto.randomUUID()
    this.#forThisRun.set(ticket, key)
    return { kept: 'this-run', ticket }
  }

  /** Does not touch the keyring, which may ask the person for a password. */
  state(key: StoredKey): KeyState {
    return key.kept === 'this-run' && !this.#forThisRun.has(key.ticket) ? 'missing' : key.kept
  }

  reveal({ name, baseUrl, key }: KeyHolder): string {
    if (key.kept === 'none') return ''
    if (key.kept === 'plain') return key.text
    const text =
      key.kept === 'sealed' ? this.#open(key.base64, baseUrl) : this.#forThisRun.get(key.ticket)
    if (text === undefined) throw new UserError('providers:error.keyNeeded', { name })
    return text
  }

  #open(base64: string, baseUrl: string): string | undefined {
    try {
      const [sealedFor, key] = this.#keyring.open(Buffer.from(base64, 'base64')).split('\n')
      return sealedFor === baseUrl ? key : undefined
    } catch {
      // The keyring is locked, or the file came from another machine.
      return undefined
    }
  }
}
