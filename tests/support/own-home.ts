// Runs before each file of unit tests, so that none can read or write the real home.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import { homeVariables } from './home.ts'

// Without it, an installed Rust finds no toolchain.
process.env.RUSTUP_HOME ??= join(homedir(), '.rustup')

const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'countersign-home-')))
Object.assign(process.env, homeVariables(home))
for (const name of Object.keys(process.env)) {
  if (/^(XDG_\w+_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME)$/.test(name)) delete process.env[name]
}
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }))
