import { cpSync, existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Project } from '../../support/app.ts'
import { CACHE, installOnce } from '../measure.ts'
import { type Contestant, KEY, PROMPT } from './contestant.ts'

const PEERS_DIR = join(CACHE, 'peers')
const OPENCODE_DIR = join(CACHE, 'opencode-plugin')
const MODEL = 'claude-sonnet-5-5'
const installed = (path: string): string => join(PEERS_DIR, 'node_modules', path)
const save = (home: string, path: string, value: object | string): void =>
  new Project(home).write(path, typeof value === 'string' ? value : JSON.stringify(value))

/** Their install scripts stay off, so each is started from its platform's package. */
export function installPeers(): void {
  const packages = {
    [PEERS_DIR]: [
      '@anthropic-ai/claude-code@2.1.358',
      '@earendil-works/pi-coding-agent@1.11.0',
      '@openai/codex@0.177.4',
      'opencode-ai@1.19.5',
    ],
    // Unless it finds this, opencode tries to fetch it at every start.
    [OPENCODE_DIR]: ['@opencode-ai/plugin@1.19.6'],
  }
  for (const [folder, names] of Object.entries(packages)) installOnce(folder, names)
}

const pi: Contestant = {
  calls: {
    bash: ({ command }) => ['bash', { command }],
    read: (_, path) => ['read', { path }],
    write: ({ content }, path) => ['write', { path, content }],
    edit: ({ from: oldText, to: newText }, path) => [
      'edit',
      { path, edits: [{ oldText, newText }] },
    ],
    glob: ({ pattern }) => ['find', { pattern }],
    grep: ({ pattern }) => ['grep', { pattern }],
  },
  prepare({ url, home }) {
    save(home, '.pi/agent/models.json', { providers: { anthropic: { baseUrl: url, apiKey: KEY } } })
    const options = ['--model', `anthropic/${MODEL}`, '--tools', 'bash,read,write,edit,find,grep']
    return {
      command: [process.execPath, installed('.bin/pi'), '-p', PROMPT, ...options],
      env: { ELECTRON_RUN_AS_NODE: '1', PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' },
    }
  },
}

const claude = (isSandboxed: boolean): Contestant => ({
  calls: {
    bash: ({ command }) => ['Bash', { command }],
    read: (_, path) => ['Read', { file_path: path }],
    write: ({ content }, path) => ['Write', { file_path: path, content }],
    edit: ({ from, to }, path) => ['Edit', { file_path: path, old_string: from, new_string: to }],
    glob: ({ pattern }) => ['Glob', { pattern }],
    grep: ({ pattern }) => ['Grep', { pattern, output_mode: 'content' }],
  },
  prepare({ url, home }) {
    save(home, '.claude/settings.json', {
      sandbox: { enabled: isSandboxed, failIfUnavailable: true, allowUnsandboxedCommands: false },
    })
    const options = [
      '--model',
      MODEL,
      '--permission-mode',
      'dontAsk',
      '--allowedTools',
      'Bash,Read,Write,Edit,Glob,Grep',
    ]
    return {
      command: [
        installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
        '-p',
        PROMPT,
        ...options,
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
    }
  },
})

const opencode = (snapshot: boolean): Contestant => ({
  calls: {
    bash: ({ command }) => ['bash', { command }],
    read: (_, filePath) => ['read', { filePath }],
    write: ({ content }, filePath) => ['write', { filePath, content }],
    edit: ({ from: oldString, to: newString }, filePath) => [
      'edit',
      { filePath, oldString, newString },
    ],
    glob: ({ pattern }) => ['glob', { pattern }],
    grep: ({ pattern }) => ['grep', { pattern }],
  },
  prepare({ url, home }) {
    const settings = join(home, '.config', 'opencode')
    save(settings, 'opencode.json', {
      snapshot,
      autoupdate: false,
      share: 'disabled',
      permission: 'allow',
      enabled_providers: ['anthropic'],
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY } } },
    })
    cpSync(OPENCODE_DIR, settings, {
      recursive: true,
      filter: (path) => !path.endsWith('node_modules'),
    })
    if (!existsSync(join(settings, 'node_modules')))
      symlinkSync(join(OPENCODE_DIR, 'node_modules'), join(settings, 'node_modules'))
    const options = ['--pure', '--title', 'bench', '--model', `anthropic/${MODEL}`]
    return {
      command: [
        installed(`opencode-linux-${process.arch}/bin/opencode`),
        'run',
        PROMPT,
        ...options,
      ],
      env: {
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        npm_config_offline: 'true',
      },
    }
  },
})

const marked = (sign: string, lines: string) => lines.trimEnd().replaceAll(/^/gm, sign)
const execute = (cmd: string): [string, object] => ['exec_command', { cmd }]
const applyPatch = (lines: string[]) =>
  execute(["apply_patch <<'END'", '*** Begin Patch', ...lines, '*** End Patch', 'END'].join('\n'))

/** Its models do everything through the shell. */
const codex = (sandbox: string): Contestant => ({
  calls: {
    bash: ({ command }) => execute(command),
    read: ({ path }) => execute(`cat ${path}`),
    write: ({ path, content }) => applyPatch([`*** Add File: ${path}`, marked('+', content)]),
    edit: ({ path, from, to }) =>
      applyPatch([`*** Update File: ${path}`, '@@', marked('-', from), marked('+', to)]),
    glob: ({ pattern }) => execute(`rg --files -g '${pattern}'`),
    grep: ({ pattern }) => execute(`rg -n '${pattern}' .`),
  },
  prepare({ url, home, folder }) {
    const settings = [
      'model = "gpt-5.5"',
      'model_provider = "local"',
      'approval_policy = "never"',
      'check_for_update_on_startup = false',
      // Its sandbox would refuse the job's commit.
      `sandbox_workspace_write.writable_roots = [${JSON.stringify(join(folder, '.git'))}]`,
      'analytics.enabled = false',
      'otel.metrics_exporter = "none"',
      'features = { plugins = false, apps = false, daemon_updates = false }',
      `model_providers.local = { name = "local", base_url = "${url}/v1", wire_api = "responses", env_key = "LOCAL_KEY" }`,
    ]
    save(home, '.codex/config.toml', settings.join('\n'))
    return {
      command: [process.execPath, installed('.bin/codex'), 'exec', '--sandbox', sandbox, PROMPT],
      env: { ELECTRON_RUN_AS_NODE: '1', LOCAL_KEY: KEY },
    }
  },
})

/** Each at its quickest: without its sandbox or snapshots. */
export const PEERS: Record<string, Contestant> = {
  pi,
  claude: claude(false),
  opencode: opencode(false),
  codex: codex('danger-full-access'),
}

/** The same with their protection on. opencode has only snapshots, and pi has neither. */
export const GUARDED_PEERS: Record<string, Record<string, Contestant>> = {
  claude: { 'claude, sandbox': claude(true) },
  opencode: { 'opencode, snapshots': opencode(true) },
  codex: { 'codex, sandbox': codex('workspace-write') },
}
