import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { Engine } from '../../src/main/session/engine.ts'
import { Providers } from '../../src/main/model/providers.ts'
import { inEnglish } from '../../src/main/tools/english.ts'
import { providerVariables } from './provider-variables.ts'
import { ScriptedModel } from './scripted-model.ts'
import { stubHome, tempFolder, writeFiles } from './temp-folder.ts'

const noKeyring = { isAvailable: () => false }
const PATIENCE = { timeout: 30_000, interval: 5 }

/** One conversation in the real engine, without a window. */
export class Session {
  model
  root
  dataDir
  engine
  conversation
  events = []

  static async start({ files = {}, mode, dialect = 'messages', contextLimit, dataDir } = {}) {
    const session = new Session()
    stubHome(tempFolder())
    session.model = await ScriptedModel.start({ contextLimit })
    session.root = tempFolder(files)
    session.dataDir = dataDir ?? tempFolder()
    onTestFinished(async () => {
      await session.engine.dispose()
      await session.model.close()
      expect(session.model.faults).toEqual([])
    })
    await session.restart({ mode, dialect })
    return session
  }

  async restart({ mode, dialect = 'messages', meanwhile } = {}) {
    await this.engine?.dispose()
    meanwhile?.()
    const { dataDir } = this
    const env = providerVariables(this.model, dialect)
    const providers = new Providers({ dataDir, env, keyring: noKeyring })
    const emit = (name, payload) => this.events.push({ name, payload })
    this.engine = new Engine({
      dataDir,
      providers,
      emit,
      translate: inEnglish,
      fitImage: async (image) => image,
    })
    this.conversation = this.engine.conversation((await this.engine.start(this.root, { mode })).id)
  }

  get status() {
    return this.conversation.snapshot().status
  }
  get logPath() {
    return this.conversation.transcript.files.logPath
  }
  get lastRequest() {
    return this.model.requests.at(-1)
  }

  entries = (type) => this.conversation.branch().filter((entry) => entry.type === type)
  notices = () => this.entries('notice').map(({ words }) => words.key)
  read = (name) => readFileSync(join(this.root, name), 'utf8')
  write = (files) => writeFiles(this.root, files)
  send = (text) => this.conversation.send({ text })
  until = (isMet) => vi.waitUntil(isMet, PATIENCE)
  prompt = () => this.until(() => this.status.approvals[0])

  /** Answers the next prompt, and returns it. */
  async answer(answer) {
    const approval = await this.prompt()
    this.conversation.controls.answer(
      approval.id,
      typeof answer === 'function' ? answer(approval) : answer,
    )
    return approval
  }

  approve = (extra = {}) => this.answer({ action: 'approve', ...extra })
  deny = (reason?) => this.answer({ action: 'deny', reason })

  /** Waits for the end of the turn, which must come without another prompt. */
  async finished() {
    await this.until(() => ['idle', 'waiting'].includes(this.conversation.activity))
    expect(this.status.approvals).toEqual([])
  }

  /** A turn in which the person approves whatever is asked. */
  async approvedTurn(text = 'Go') {
    await this.send(text)
    await this.until(() => {
      for (const { id } of this.status.approvals)
        this.conversation.controls.answer(id, { action: 'approve' })
      return this.conversation.activity === 'idle'
    })
  }

  async turn(text = 'Go') {
    await this.send(text)
    await this.finished()
  }
}
