import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { EntryOf } from '../../../shared/log.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { Keyring } from '../../model/keys.ts'
import { removeFolder } from '../../shell/remove-folder.ts'
import { ensureCaches } from '../../shell/sandbox/caches.ts'
import { inEnglish } from '../../tools/english.ts'
import type { Conversation } from '../conversation.ts'
import { Engine } from '../engine.ts'
import type { Project } from '../project.ts'
import { NoProviders } from './call-model.ts'

/** The rules and hooks that the person has for other agents have no say in it. */
class OwnEngine extends Engine {
  override project(folder: string): Project {
    const project = super.project(folder)
    project.extensions.settings.readsPersonal = false
    return project
  }
}

/** A project with an engine and a data folder of its own. Its calls pass the real gate and tools. */
export class ScratchProject {
  readonly folder: string
  readonly root: string
  readonly engine: Engine
  readonly #providers: NoProviders
  #conversation: Conversation | undefined

  constructor(folder: string, keyring: Keyring) {
    this.folder = folder
    // Many people's paths have Chinese and spaces in them.
    this.root = join(folder, '项目 a')
    // As a repository, it is no part of one that lies around it.
    this.write('.git/HEAD', 'ref: refs/heads/main\n')
    this.write('.git/config', '[core]\n\trepositoryformatversion = 0\n')
    for (const name of ['objects', 'refs', 'hooks']) mkdirSync(this.path(`.git/${name}`))

    const dataDir = join(folder, 'data')
    this.#providers = new NoProviders(dataDir, keyring)
    this.engine = new OwnEngine({
      dataDir,
      providers: this.#providers,
      emit: () => {},
      translate: inEnglish,
      fitImage: async (image) => image,
    })
    this.engine.onAttention(({ id }) => queueMicrotask(() => this.#answer(id)))
  }

  get project() {
    return this.engine.project(this.root)
  }

  path = (name: string): string => join(this.root, name)

  write(name: string, content: string | Buffer): void {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), content)
  }

  async conversation(): Promise<Conversation> {
    return (this.#conversation ??= this.engine.conversation(
      (await this.engine.start(this.root, { isNew: true })).id,
    ))
  }

  /** A turn with one call. Gives its result, whatever the outcome. */
  async attempt(name: string, input: object): Promise<EntryOf<'result'>> {
    const conversation = await this.conversation()
    const callId = this.#providers.willCall(name, input)
    await conversation.send({ text: name })
    await conversation.settled()
    const entries = conversation.branch()
    const result = entries
      .filter((entry) => entry.type === 'result')
      .find((entry) => entry.callId === callId)
    if (result) return result
    const words = entries.findLast((entry) => entry.type === 'notice')?.words
    throw words ? new UserError(words.key, words.params) : new Error(`${name} gave no result.`)
  }

  /** The same for a call that has to succeed. */
  async call(name: string, input: object): Promise<EntryOf<'result'>> {
    const result = await this.attempt(name, input)
    if (result.outcome === 'done' && !result.details?.exitCode) return result
    throw new UserError('check:problems.call', { tool: name, detail: result.text })
  }

  /** Leaves a conversation that may be stuck, so that the next part gets a new one. */
  abandon(): void {
    this.#conversation?.stop()
    this.#conversation = undefined
  }

  async remove(): Promise<void> {
    // On macOS they lie outside the data folder.
    await removeFolder(ensureCaches(this.engine.services.dataDir, this.root))
    await removeFolder(this.folder)
  }

  /** The calls are the check's own. Whatever else they ask for, such as a host, is a guard at work. */
  #answer(id: string): void {
    const { controls } = this.engine.conversation(id)
    for (const { id, question } of controls.approvals.all) {
      const isOwn = question.kind === 'command' || question.kind === 'write'
      controls.answer(id, { action: isOwn ? 'approve' : 'deny' })
    }
  }
}
