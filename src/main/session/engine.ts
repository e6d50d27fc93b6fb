import type { ConversationSummary, LedgerRow, SearchHit } from '../../shared/conversation.ts'
import type { Mode } from '../../shared/effects.ts'
import type { MachineCheck } from '../../shared/machine-check.ts'
import type { SandboxStatus } from '../../shared/sandbox.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import { forgetConversation } from '../undo/forget.ts'
import { RuleStore } from '../policy/rule-store.ts'
import { Sandbox } from '../shell/sandbox.ts'
import type { UserControls } from '../turn/user-controls.ts'
import type { EngineOptions, EngineServices } from './engine-services.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'
import { Conversation } from './conversation.ts'
import { forkBefore } from './fork.ts'
import { ledgerOf } from '../log/ledger.ts'
import { checkPresent } from '../folder/presence.ts'
import { Homes } from './homes.ts'
import { folderDataDir, Identities } from './identity.ts'
import { Project, readableFolder } from './project.ts'
import { ServerTokens } from './server-tokens.ts'
import { followMove } from './relocation.ts'
import { searchConversations } from '../log/search.ts'
import { SharedRun } from './shared-run.ts'
import { ConversationStore } from './store.ts'
import { SpendingLimit } from '../turn/spending.ts'
import { Terminals } from './terminals.ts'
import { createWorktree } from './worktrees/create.ts'

type AttentionListener = (conversation: ConversationSummary, why: 'approval' | 'finished') => void

interface StartOptions {
  prompt?: string
  mode?: Mode
  model?: ModelChoice
  isNew?: boolean
}

/** The whole product without its window: the open folders and their conversations. */
export class Engine {
  readonly rules: RuleStore
  readonly homes: Homes
  readonly identities: Identities
  readonly sandbox: Sandbox
  readonly store: ConversationStore
  readonly services: EngineServices
  readonly terminals: Terminals
  readonly machineCheck = new SharedRun<MachineCheck>()
  readonly #serverTokens: ServerTokens
  readonly #projects = new Map<string, Project>()
  readonly #conversations = new Map<string, Conversation>()
  /** Every folder that has been open in this run. */
  readonly #knownRoots = new Set<string>()
  readonly #attentionListeners: AttentionListener[] = []
  /** Quitting waits for the folders that are still being closed. */
  #closing: Promise<unknown> = Promise.resolve()

  constructor(options: EngineOptions) {
    const { dataDir } = options
    this.rules = new RuleStore(dataDir, (folder) => this.homes.of(folder).root)
    const inventoryOf = (root: string) => {
      const holder = this.#projects.values().find(({ undo }) => undo.addedRoots.includes(root))
      const open = this.#projects.get(root) ?? holder?.undo.added(root)
      if (!open) throw new UserError('undo:folderClosed')
      return open.folder.inventory
    }
    this.sandbox = new Sandbox({
      dataDir,
      onChange: (status) => this.#onSandboxChange(status),
      inventoryOf,
      deniedIn: async (root, isSearch) => {
        const project = this.#projects.get(root)
        const found = await project?.extensions.settings.denials()
        const read = [...this.rules.denied('read', root), ...(found?.read ?? [])]
        const write = [...this.rules.denied('write', root), ...(found?.write ?? [])]
        const search = found?.search ?? []
        if (read.length + write.length + search.length === 0) return undefined
        if (!project) throw new UserError('undo:folderClosed')
        return project.hiddenPaths.plan({ read, write, search }, isSearch)
      },
    })
    this.store = new ConversationStore(dataDir)
    this.homes = new Homes(dataDir, this.store)
    this.identities = new Identities(dataDir)
    this.terminals = new Terminals(options.emit)
    this.#serverTokens = new ServerTokens(options.dataDir, options.providers.keyring)
    this.services = {
      ...options,
      rules: this.rules,
      spendingLimit: new SpendingLimit(dataDir),
      sandbox: this.sandbox,
      project: (folder) => this.project(folder),
      defaultModeOf: (folder) => this.homes.of(folder).settings.value.defaultMode,
      onActivity: (conversation, attention) => this.#announce(conversation, attention),
      startChild: ({ id, summary, controls }, callId, title) => {
        const about = { folder: summary.folder, title, parent: { conversationId: id, callId } }
        return this.#load(this.store.create(about), controls)
      },
      unload: ({ id }) => this.#conversations.delete(id),
      findChild: ({ id }, callId) => {
        const child = this.store.childrenOf(id).find(({ about }) => about.parent?.callId === callId)
        return child && this.conversation(child.id)
      },
    }
  }

  get isBusy(): boolean {
    return [...this.#conversations.values()].some(({ activity }) => activity !== 'idle')
  }

  onAttention(listener: AttentionListener): void {
    this.#attentionListeners.push(listener)
  }

  projectIfOpen(root: string): Project | undefined {
    return this.#projects.get(root)
  }

  /** For requests that name a folder to look into it. They cannot open one that the person has not. */
  knownProject(root: string): Project {
    if (!this.#knownRoots.has(root)) throw new UserError('files:notOpen', { folder: root })
    return this.project(root)
  }

  /** Opens the folder if it is not open. */
  project(folder: string): Project {
    const root = this.#projects.has(folder) ? folder : readableFolder(folder)
    checkPresent(root)
    const open = this.#projects.get(root)
    if (open) return open
    const home = this.homes.of(root)
    this.identities.note(home.root, () => this.homes.revokeGrants(home.root, this.rules))
    if (root !== home.root) this.identities.note(root)
    const { dataDir, sandbox, translate, fetch = globalThis.fetch } = this.services
    const surroundings = { sandbox, fetch, translate, tokens: this.#serverTokens }
    const openHome = root === home.root ? undefined : () => this.project(home.root)
    const project = new Project(root, home, dataDir, surroundings, openHome)
    this.#projects.set(root, project)
    this.#knownRoots.add(root)
    const { emit } = this.services
    project.undo.onStatus((status) => emit('undo:status', { folder: root, status }))
    project.extensions.servers.on('change', () => emit('servers:changed', { folder: root }))
    return project
  }

  /** Frees a folder that the window has left, unless something in it is still at work. */
  async closeProject(folder: string, { stopsWork = false } = {}): Promise<void> {
    const inside = [...this.#conversations.values()].filter(
      ({ summary }) => summary.folder === folder,
    )
    if (stopsWork) {
      for (const each of inside) each.stop()
      await Promise.all(inside.map((each) => each.settled()))
    } else if (inside.some(({ isInUse }) => isInUse)) return
    const project = this.#projects.get(folder)
    this.#projects.delete(folder)
    const closed = Promise.all([...inside.map((each) => each.release()), project?.dispose()])
    this.#closing = this.#closing.then(() => closed).catch(() => {})
    await closed
  }

  /** Opens the folder's last conversation, or a new one. A prompt is sent to a new one. */
  async start(
    folder: string,
    { prompt, mode, model, isNew }: StartOptions,
  ): Promise<ConversationSummary> {
    await followMove(this, readableFolder(folder))
    const { root } = this.project(folder).folder
    const last =
      isNew || prompt ? undefined : this.list().find((summary) => summary.folder === root)
    const conversation = last ? this.#reopen(last) : this.#add({ folder: root, title: '' })
    if (model) await conversation.configure({ model })
    if (mode) {
      await conversation.configure({ mode }).catch((error) => {
        conversation.record({ type: 'notice', level: 'warning', words: phraseOf(error) })
      })
    }
    if (prompt) await conversation.send({ text: prompt })
    return conversation.summary
  }

  /** A new conversation in a git worktree of its own. */
  async startInWorktree(folder: string): Promise<ConversationSummary> {
    const worktreeOf = readableFolder(folder)
    const made = await createWorktree(this.services.dataDir, worktreeOf)
    const conversation = this.#add({ folder: readableFolder(made.folder), title: '', worktreeOf })
    conversation.record({ type: 'notice', level: 'info', words: made.ready })
    for (const words of made.warnings)
      conversation.record({ type: 'notice', level: 'warning', words })
    return conversation.summary
  }

  conversation(id: string): Conversation {
    return this.#conversations.get(id) ?? this.#load(this.store.get(id))
  }

  list(): ConversationSummary[] {
    return this.store
      .all()
      .filter(({ about }) => !about.parent)
      .map((files) => this.#summaryOf(files))
      .sort((a, b) => b.updatedAt - a.updatedAt)
  }

  search(query: string): Promise<SearchHit[]> {
    return searchConversations(this.list(), (id) => this.store.get(id).logPath, query)
  }

  ledger(folder: string): Promise<LedgerRow[]> {
    return ledgerOf(this.store.all().filter(({ about }) => about.folder === folder))
  }

  rename(id: string, title: string): void {
    const files = this.store.get(id)
    files.about = { ...files.about, title }
    this.services.emit('conversation:listed', this.#summaryOf(files))
  }

  async fork(id: string, seq: number): Promise<ConversationSummary> {
    const original = this.conversation(id)
    const { undo } = original.project
    const files = forkBefore(seq, original.transcript, this.store)
    await undo.share(id, files.id)
    const fork = this.#load(files)
    this.#announce(fork)
    return fork.summary
  }

  async delete(id: string): Promise<void> {
    const files = this.store.get(id)
    const { folder } = files.about
    try {
      await this.#conversations.get(id)?.dispose()
      const open = this.#projects.get(folder)?.undo
      await forgetConversation(folderDataDir(this.services.dataDir, folder), id, open)
      this.rules.forgetConversation(id)
      for (const child of this.store.childrenOf(id)) {
        await this.#conversations.get(child.id)?.dispose()
        this.#conversations.delete(child.id)
        this.store.delete(child)
      }
      this.store.delete(files)
    } finally {
      this.#conversations.delete(id)
    }
    this.services.emit('conversation:deleted', { conversationId: id })
  }

  async dispose(): Promise<void> {
    this.terminals.closeAll()
    await Promise.all(
      [...this.#conversations.values()].map((conversation) => conversation.dispose()),
    )
    await Promise.all([...this.#projects.values()].map((project) => project.dispose()))
    await Promise.all([this.#closing, this.machineCheck.dispose()])
  }

  /** Auto mode rests on the sandbox, so it ends with it, in the middle of a turn too. */
  #onSandboxChange(status: SandboxStatus): void {
    this.services.emit('sandbox:changed', status)
    if (status.isAvailable) return
    for (const conversation of this.#conversations.values()) {
      const { controls, id } = conversation
      if (controls.mode !== 'auto' || controls.conversationId !== id) continue
      conversation.record({ type: 'settings', mode: 'ask' })
      conversation.record({ type: 'notice', level: 'warning', words: status.advice })
    }
  }

  /** One that cannot be read stays as it is, and a new one says why. */
  #reopen({ id, folder }: ConversationSummary): Conversation {
    try {
      return this.conversation(id)
    } catch (error) {
      const fresh = this.#add({ folder, title: '' })
      fresh.record({ type: 'notice', level: 'warning', words: phraseOf(error) })
      return fresh
    }
  }

  #add(about: Parameters<ConversationStore['create']>[0]): Conversation {
    const conversation = this.#load(this.store.create(about))
    this.#announce(conversation)
    return conversation
  }

  #load(files: ConversationFiles, controls?: UserControls): Conversation {
    const conversation = new Conversation(this.services, files, controls)
    this.#conversations.set(files.id, conversation)
    return conversation
  }

  #summaryOf(files: ConversationFiles): ConversationSummary {
    return this.#conversations.get(files.id)?.summary ?? files.summary('idle')
  }

  #announce({ transcript, summary }: Conversation, attention?: 'approval' | 'finished'): void {
    if (transcript.files.about.parent) return
    if (!attention) return this.services.emit('conversation:listed', summary)
    for (const listener of this.#attentionListeners) listener(summary, attention)
  }
}
