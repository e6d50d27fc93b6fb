import { join } from 'node:path'
import { PROJECT_ROOT } from '../measure.ts'
import type { Step } from './steps.ts'

export const PROMPT = 'Follow the script.'
export const KEY = 'scripted-key'

export interface Setting {
  url: string
  folder: string
  home: string
}

export interface Contestant {
  /** For each kind of step, the call that takes it. `path` is absolute. */
  calls: Record<Step['tool'], (step: Step, path: string) => [name: string, input: object]>
  /** Writes its settings into the home, and says how to start it. */
  prepare(setting: Setting): { command: string[]; env?: Record<string, string> }
}

function electron(app: string, args: string[], { url, home }: Setting) {
  const { ELECTRON_EXEC_PATH, DISPLAY, XAUTHORITY } = process.env
  const switches = [
    `--user-data-dir=${join(home, 'data')}`,
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
  ]
  return {
    command: [ELECTRON_EXEC_PATH, app, ...switches, ...args],
    env: { DISPLAY, XAUTHORITY, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
  }
}

/** With its window open, and the sandbox, undo, the secret scan and the log on. */
export const countersign: Contestant = {
  calls: {
    bash: ({ command }) => ['bash', { command }],
    read: (_, path) => ['read_file', { path }],
    write: ({ content }, path) => ['write_file', { path, content }],
    edit: ({ from, to }, path) => ['edit_file', { path, old_text: from, new_text: to }],
    glob: ({ pattern }) => ['glob', { pattern }],
    grep: ({ pattern }) => ['grep', { pattern }],
  },
  prepare: (setting) =>
    electron(PROJECT_ROOT, ['--mode', 'auto', '--prompt', PROMPT, setting.folder], setting),
}

/** The floor for launch time, memory and the rate of output. It only runs commands. */
export const bareWindow: Contestant = {
  calls: countersign.calls,
  prepare: (setting) => electron(join(import.meta.dirname, 'bare-window.mjs'), [], setting),
}
