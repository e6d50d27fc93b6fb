import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { quoteForBash } from '../bash-script.ts'
import { openSharedNetwork } from './network/shared-network.ts'
import type { Backend, Confined } from './backend.ts'

const DEVICES = ['null', 'zero', 'tty', 'stdout', 'stderr', 'fd', 'dtracehelper']

/** The library reads these characters as a pattern, and has no way to escape them. */
function asPatterns(path: string): string[] {
  const pattern = path.replace(/[*?[\]]/g, '?')
  return pattern.includes('?') ? [pattern, `${pattern}/**`] : [path]
}

/** The library protects names under the process's directory, which for an app is the whole disk. */
function awayFromProjects<T>(work: () => T): T {
  const previous = process.cwd()
  process.chdir('/dev')
  try {
    return work()
  } finally {
    process.chdir(previous)
  }
}

/** A denial beats an allowance, so a folder that holds a writable one is denied entry by entry. */
function around(writable: string[], path: string): string[] {
  if (writable.includes(path)) return []
  if (!writable.some((folder) => folder.startsWith(`${path}/`))) return [path]
  return readdirSync(path).flatMap((name) => around(writable, join(path, name)))
}

/** The library opens all of the loopback or none. The last rule that matches a connection decides. */
function closePorts(wrapped: string, ports: number[]): string {
  const afterNetworkRules = '\n; File read\n'
  if (!wrapped.includes(afterNetworkRules))
    throw new Error('The sandbox profile is not as expected.')
  const rules = ports.map((port) => `\n(deny network-outbound (remote ip "localhost:${port}"))`)
  return wrapped.replace(afterNetworkRules, rules.join('') + afterNetworkRules)
}

export async function confineWithSeatbelt(bash: string, request: Confined): Promise<string[]> {
  // Not the package's entry point, whose one manager holds one policy for the whole process.
  const { wrapCommandWithSandboxMacOS } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js')
  const { argv, mounts, network, cwd = '/' } = request
  const paths = (...kinds: string[]) =>
    mounts.filter(({ access }) => kinds.includes(access)).map(({ path }) => path)
  const writable = paths('write')
  const isInWritable = (path: string) => writable.some((folder) => path.startsWith(`${folder}/`))
  const wrapped = awayFromProjects(() =>
    wrapCommandWithSandboxMacOS({
      // The library sets a TMPDIR of its own.
      command: `TMPDIR=$TMP; cd ${quoteForBash(cwd)} && exec ${argv.map(quoteForBash).join(' ')}`,
      commandId: 'countersign',
      binShell: bash,
      needsNetworkRestriction: true,
      allowLocalBinding: network !== undefined,
      allowUnixSockets: writable,
      allowPty: true,
      readConfig: {
        denyOnly: paths('hidden').flatMap(asPatterns),
        allowWithinDeny: paths('write', 'read').flatMap(asPatterns),
      },
      writeConfig: {
        allowOnly: [...writable.flatMap(asPatterns), ...DEVICES.map((name) => `/dev/${name}`)],
        denyWithinAllow: paths('read', 'hidden')
          .filter(isInWritable)
          .flatMap((path) => around(writable, path))
          .flatMap(asPatterns),
      },
    }),
  )
  return [bash, '--norc', '-c', `exec ${closePorts(wrapped, network?.closedPorts ?? [])}`]
}

export async function findSeatbelt(bash: string): Promise<Backend> {
  const probe = ['-p', '(version 1)(allow default)', '/usr/bin/true']
  await promisify(execFile)('/usr/bin/sandbox-exec', probe).catch((error: unknown) => {
    throw new UserError('shell:seatbeltBlocked', { detail: messageOf(error) })
  })
  return {
    hasNamespaces: false,
    canOverlay: false,
    canLink: false,
    // Seatbelt's rules match paths, so replacing a file cannot defeat them.
    isInForce: () => true,
    confine: (request) => confineWithSeatbelt(bash, request),
    openNetwork: openSharedNetwork,
  }
}
