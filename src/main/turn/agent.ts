import type { Answer } from '../../shared/approvals.ts'
import type { Image } from '../../shared/models.ts'
import type { Extensions } from '../extensions/extensions.ts'
import { SeenFiles } from '../files/write/seen-files.ts'
import type { Folder } from '../folder/folder.ts'
import { launcher } from '../folder/search/launcher.ts'
import type { SettingsStore } from '../folder/settings-store.ts'
import type { Feed } from '../log/feed.ts'
import type { Transcript } from '../log/transcript.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import { readDenials } from '../policy/denied-reads.ts'
import { restrictionsIn } from '../policy/found-rules.ts'
import type { PolicyContext } from '../policy/policy.ts'
import { allowedVariables } from '../policy/judge-environment.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import { loadSecretlint } from '../secrets/secretlint.ts'
import type { Secrets } from '../secrets/secrets.ts'
import { AgentShell } from '../shell/agent-shell.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { ToolContext } from '../tools/tool.ts'
import type { WideUndo } from '../undo/wide-undo.ts'
import { writableFolders } from './added-folders.ts'
import { AgentBrowser, type Browser } from './agent-browser.ts'
import { AgentContext } from './agent-context.ts'
import { BackgroundChanges } from './background-changes.ts'
import { decideOnHost } from './decide.ts'
import type { Prompt, UserControls } from './user-controls.ts'
import { webAccessOf } from './web-access.ts'

/** Long enough for the turn's first request to leave, and shorter than any model's reply. */
const WARM_UP_AFTER_MS = 100

export interface AgentParts {
  services: {
    dataDir: string
    rules: RuleStore
    sandbox: Sandbox
    fitImage: (image: Image) => Promise<Image>
    browser?: Browser
  }
  project: {
    folder: Folder
    home: string
    settings: SettingsStore
    undo: WideUndo
    secrets: Secrets
    extensions: Extensions
  }
  transcript: Transcript
  feed: Feed
  controls: UserControls
  /** Left out for a sub-agent, which cannot start another. */
  delegate: ToolContext['delegate']
}

/** What the loop and the gate work with in one conversation. It owns the conversation's shell. */
export class Agent {
  readonly services: AgentParts['services']
  readonly project: AgentParts['project']
  readonly transcript: Transcript
  readonly feed: Feed
  readonly controls: UserControls
  readonly context: AgentContext
  readonly shell: AgentShell
  readonly browser: AgentBrowser | undefined
  readonly backgroundChanges: BackgroundChanges
  readonly seenFiles = new SeenFiles()
  /** The call that last started a process or used the web. A question about a host is logged under it. */
  lastProcessCallId = ''
  readonly #delegate: AgentParts['delegate']
  readonly #web = webAccessOf(this)
  #warmUp: NodeJS.Timeout | undefined

  constructor({ services, project, transcript, feed, controls, delegate }: AgentParts) {
    this.services = services
    this.project = project
    this.transcript = transcript
    this.feed = feed
    this.controls = controls
    this.#delegate = delegate
    this.context = new AgentContext(this)
    this.browser = services.browser && new AgentBrowser(this, services.browser)
    this.backgroundChanges = new BackgroundChanges(project.undo, transcript)
    this.shell = new AgentShell({
      root: project.folder.root,
      sandbox: services.sandbox,
      askHost: (host, port, signal) => decideOnHost(this, host, port, signal),
      writableFolders: (effects) => writableFolders(this, effects),
      onProcessesChange: () => {
        feed.statusChanged()
        this.backgroundChanges.follow(this.shell.processes())
      },
    })
  }

  get isSubAgent(): boolean {
    return this.transcript.files.about.parent !== undefined
  }

  /** Read anew for each verdict, since the person may change the mode or a rule at any time. */
  policy(): PolicyContext {
    const { root } = this.project.folder
    const { denials, asks } = restrictionsIn(this.context.foundRules)
    return {
      mode: this.controls.mode,
      root,
      home: this.project.home,
      dataDir: this.services.dataDir,
      temporary: this.shell.view.temporary,
      readableRoots: [
        this.shell.outputDir,
        ...this.shell.view.layers,
        ...this.context.skillFolders,
      ],
      rules: [...this.services.rules.applicable(root, this.controls.conversationId), ...denials],
      asks,
    }
  }

  toolContext(): ToolContext {
    const { folder, secrets } = this.project
    let denials: ReturnType<typeof readDenials> | undefined
    return {
      folder,
      shell: this.shell,
      browser: this.browser,
      web: this.#web,
      ask: this.isSubAgent ? undefined : (...asked) => this.controls.inquiry.ask(...asked),
      writableRoots: [this.shell.view.temporary, ...writableFolders(this)],
      seenFiles: this.seenFiles,
      mode: this.controls.mode,
      fitImage: this.controls.model().takesImages ? this.services.fitImage : undefined,
      unmask: (text, realPath) => secrets.unmask(text, realPath),
      isReadDenied: (realPath) => (denials ??= readDenials(this.policy()))(realPath) !== undefined,
      allowedVariables: allowedVariables(this.policy()),
      delegate: this.#delegate,
    }
  }

  /** Rejects when `signal` aborts, which takes the question away. */
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer> {
    const { parent, title } = this.transcript.files.about
    return this.controls.ask({ ...prompt, asker: parent && title }, signal)
  }

  /** Starts what calls need, and loads the parsers, while the model answers. A failure recurs at their use. */
  warmUp(): void {
    clearTimeout(this.#warmUp)
    this.#warmUp = setTimeout(() => {
      this.shell.warm(this.controls.mode)
      this.project.undo.warmUp()
      launcher.warm()
      const { syntax } = this.shell.program
      const sample = parseCommandLine({ command: 'echo "a" b > c', syntax, cwd: '' })
      void Promise.allSettled([sample, loadSecretlint()])
    }, WARM_UP_AFTER_MS)
  }

  async dispose(): Promise<void> {
    clearTimeout(this.#warmUp)
    await this.browser?.close()
    await this.shell.dispose()
    await this.backgroundChanges.dispose()
  }
}
