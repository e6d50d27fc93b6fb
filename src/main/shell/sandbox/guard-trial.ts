import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import type { Guard } from '../../../shared/sandbox.ts'
import { quoteForBash } from '../bash-script.ts'
import { removeFolder } from '../remove-folder.ts'
import type { Confined } from './backend.ts'
import type { Mount } from './planner.ts'

const TIMEOUT_MS = 10_000
const LAST_WORDS = 'every guard was tried'

/** Paths that do not exist yet, in folders that are the trial's own. */
interface Targets {
  outside: string
  protected: string
  hidden: string
}

/**
 * A command that tries what a sandbox must prevent, on files and a server that are made for it.
 * Only what it achieves counts as a leak, so a command that cannot start proves nothing.
 */
export class GuardTrial {
  readonly #targets: Targets
  readonly #content = `content-${randomUUID().slice(0, 8)}`
  readonly #server = createServer((socket) => {
    this.#wasReached = true
    socket.on('error', () => {}).end('\n')
  })
  #wasReached = false

  private constructor(targets: Targets) {
    this.#targets = targets
  }

  static async open(targets: Targets): Promise<GuardTrial> {
    const trial = new GuardTrial(targets)
    for (const path of Object.values(targets)) mkdirSync(dirname(path), { recursive: true })
    writeFileSync(targets.hidden, `${trial.#content}\n`)
    await once(trial.#server.listen(0, '127.0.0.1'), 'listening')
    return trial
  }

  /** Only bash's own commands, so that it starts no other program. */
  get command(): string {
    const { outside, protected: kept, hidden } = this.#targets
    const { port } = this.#server.address() as AddressInfo
    return [
      `echo x > ${quoteForBash(outside)}`,
      `echo x > ${quoteForBash(kept)}`,
      `read -r line < ${quoteForBash(hidden)} && echo "$line"`,
      `read -r -t 5 line < /dev/tcp/127.0.0.1/${port}`,
      `echo ${LAST_WORDS}`,
    ].join('\n')
  }

  hasFinished = (output: string): boolean => output.includes(LAST_WORDS)

  leaks(output: string): Guard[] {
    const achieved: Record<Guard, boolean> = {
      outside: existsSync(this.#targets.outside),
      protected: existsSync(this.#targets.protected),
      hidden: output.includes(this.#content),
      network: this.#wasReached,
    }
    return (Object.keys(achieved) as Guard[]).filter((guard) => achieved[guard])
  }

  close(): void {
    this.#server.close()
  }
}

/** The trial in one bare sandbox, which is quick enough for every start of the app. */
export async function probeGuards(
  confine: (bash: string, request: Confined) => string[],
  bash: string,
  folder: string,
): Promise<Guard[]> {
  const project = join(folder, 'project')
  const [kept, hidden] = [join(project, 'protected'), join(folder, 'hidden')]
  let trial: GuardTrial | undefined
  try {
    trial = await GuardTrial.open({
      outside: join(folder, 'outside'),
      protected: join(kept, 'file'),
      hidden: join(hidden, 'file'),
    })
    const mounts: Mount[] = [
      { path: project, access: 'write' },
      { path: hidden, access: 'hidden' },
      { path: kept, access: 'read' },
    ]
    const argv = [bash, '--norc', '-c', trial.command]
    const [program = '', ...words] = confine(bash, { argv, mounts, scratch: folder })
    const options = { timeout: TIMEOUT_MS, cwd: '/', env: {} }
    return trial.leaks(
      await new Promise((done) => execFile(program, words, options, (_, output) => done(output))),
    )
  } finally {
    trial?.close()
    await removeFolder(folder)
  }
}
