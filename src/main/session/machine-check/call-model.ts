import type { ModelChoice, Origin, ToolCall } from '../../../shared/models.ts'
import type { Keyring } from '../../model/keys.ts'
import type { Model, Reply } from '../../model/model.ts'
import { Providers } from '../../model/providers.ts'

const CHOICE = { providerId: 'check', model: 'check' }

/** Makes the one call that it was given, and then ends the turn. */
class CallModel implements Model {
  readonly origin: Origin = { ...CHOICE, dialect: 'messages' }
  readonly contextWindow = null
  readonly takesImages = false
  next: ToolCall | undefined

  async reply(): Promise<Reply> {
    const block = this.next ?? { type: 'text', text: 'Done.' }
    this.next = undefined
    return { stop: 'complete', blocks: [block] }
  }
}

/** Knows no key and no address, so that the check can send nothing anywhere. */
export class NoProviders extends Providers {
  readonly #model = new CallModel()

  constructor(dataDir: string, keyring: Keyring) {
    super({ dataDir, env: {}, keyring })
  }

  /** Returns the id of the call. */
  willCall(name: string, input: object): string {
    const id = crypto.randomUUID()
    this.#model.next = { type: 'call', id, name, arguments: JSON.stringify(input) }
    return id
  }

  override defaultChoice = (): ModelChoice => CHOICE
  override model = (): Model => this.#model
  override remember(): void {}
}
