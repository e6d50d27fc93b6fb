// Stands in for the app in the test that kills it while a command runs.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { AgentShell } from '../../../src/main/shell/agent-shell.ts'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { sandboxOptions } from '../../support/repositories.ts'

const [home, command, isSandboxed] = process.argv.slice(2)
const root = join(home, 'project')
mkdirSync(root)
const sandbox = new Sandbox(sandboxOptions(join(home, 'data')))
const shell = new AgentShell({ root, sandbox, askHost: async () => false, onProcessesChange() {} })
await shell.run({
  effect: { command, cwd: root, confinement: isSandboxed === 'true' ? 'sandboxed' : 'unconfined' },
  timeoutSeconds: 60,
  limit: 50_000,
  signal: new AbortController().signal,
  showOutput() {},
})
