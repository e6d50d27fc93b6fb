import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { quoteForBash } from '../bash-script.ts'
import { openSharedNetwork } from '../network/network.ts'
import type { Backend, Confined } from './backend.ts'

const DEVICES = ['null', 'zero', 'tty', 'stdout', 'stderr', 'fd', 'dtracehelper']
const EMPTY_FOLDER = '/var/empty'

/** The library reads these characters as a pattern, and a path holding them would match nothing. */
function literal(path: string): string {
  if (/[*?[\]]/.test(path)) throw new Error(`The sandbox cannot protect ${path}: rename it.`)
  return path
}

/** The library protects names under the process's directory, which for an app is the whole disk. */
function inEmptyFolder<T>(work: () => T): T {
  const previous = process.cwd()
  process.chdir(process.platform === 'darwin' ? EMPTY_FOLDER : '/dev')
  try {
    return work()
  } finally {
    process.chdir(previous)
  }
}

export async function confineWithSeatbelt(bash: string, request: Confined): Promise<string[]> {
  // Not the package's entry point, whose one manager holds one policy for the whole process.
  const { wrapCommandWithSandboxMacOS } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js')
  const { argv, mounts, network, cwd = '/' } = request
  const paths = (...kinds: string[]) =>
    mounts.filter(({ access }) => kinds.includes(access)).map(({ path }) => literal(path))
  const writable = paths('write')
  const isInWritable = (path: string) => writable.some((folder) => path.startsWith(`${folder}/`))
  const wrapped = inEmptyFolder(() =>
    wrapCommandWithSandboxMacOS({
      command: `cd ${quoteForBash(cwd)} && exec ${argv.map(quoteForBash).join(' ')}`,
      commandId: 'countersign',
      binShell: bash,
      needsNetworkRestriction: true,
      allowLocalBinding: network !== undefined,
      allowUnixSockets: writable,
      allowPty: true,
      readConfig: { denyOnly: paths('hidden'), allowWithinDeny: paths('write', 'read') },
      writeConfig: {
        allowOnly: [...writable, ...DEVICES.map((name) => `/dev/${name}`)],
        denyWithinAllow: paths('read', 'hidden').filter(isInWritable),
      },
    }),
  )
  return [bash, '-c', `exec ${wrapped}`]
}

export async function findSeatbelt(bash: string): Promise<Backend> {
  const probe = ['-p', '(version 1)(allow default)', '/usr/bin/true']
  await promisify(execFile)('/usr/bin/sandbox-exec', probe).catch((error: unknown) => {
    throw new UserError('shell:seatbeltBlocked', { detail: messageOf(error) })
  })
  return {
    hasNamespaces: false,
    canOverlay: false,
    confine: (request) => confineWithSeatbelt(bash, request),
    openNetwork: openSharedNetwork,
  }
}
