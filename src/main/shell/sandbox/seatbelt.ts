import { execFile } from 'node:child_process'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { removeFolder } from '../remove-folder.ts'
import { SharedNetwork } from './network/shared-network.ts'
import type { Backend, Confined } from './backend.ts'
import { seatbeltProfile } from './macos/profile.ts'

const SANDBOX_EXEC = '/usr/bin/sandbox-exec'
const PROBE_TIMEOUT_MS = 10_000

/** Only the process itself can tell which terminal it was given. */
const LAUNCHER = `cd -- "$1" || exit; program=$2; shift 2
if own=$(/usr/bin/tty); then controlling=/dev/tty; else own=/dev/null controlling=/dev/null; fi
exec "$program" -D "TERMINAL=$own" -D "CONTROLLING=$controlling" "$@"`

function confine(bash: string, program: string, request: Confined): string[] {
  const { argv, mounts, network, closedPorts = network?.closedPorts, scratch, cwd = '/' } = request
  const profile = join(scratch, 'profile.sb')
  writeFileSync(profile, seatbeltProfile(mounts, network && closedPorts))
  return [bash, '--norc', '-c', LAUNCHER, 'bash', cwd, program, '-f', profile, ...argv]
}

/** Tries a real profile, since a rule that this macOS does not know would fail every command. */
async function probe(bash: string, program: string): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'countersign-'))
  const argv = [bash, '--norc', '-c', ':']
  const mounts = [{ path: scratch, access: 'write' as const }]
  const [, ...words] = confine(bash, program, { argv, mounts, scratch })
  await promisify(execFile)(bash, words, { timeout: PROBE_TIMEOUT_MS })
    .catch((error: { stderr?: string }) => {
      const detail = error.stderr?.trim() || messageOf(error).split(' --')[0] || ''
      throw new UserError('shell:seatbeltBlocked', { detail })
    })
    .finally(() => removeFolder(scratch))
}

export async function findSeatbelt(bash: string, program = SANDBOX_EXEC): Promise<Backend> {
  await probe(bash, program)
  return {
    hasNamespaces: false,
    canOverlay: false,
    canLink: false,
    // Seatbelt's rules match paths, so replacing a file cannot defeat them.
    isInForce: () => true,
    confine: async (request) => confine(bash, program, request),
    openNetwork: (proxy) => SharedNetwork.open(proxy),
  }
}

/** Confines before the probe has ended. */
export const bareSeatbelt = (bash: string, request: Confined): string[] =>
  confine(bash, SANDBOX_EXEC, request)
