import { spawn } from 'node:child_process'
import { userInfo } from 'node:os'
import { delimiter } from 'node:path'

const WAIT_MS = 10_000
const MARK = '--countersign--'
const PRINT = `printf %s ${MARK}; /usr/bin/env -0; printf %s ${MARK}`
/** What tells of the shell that was asked, and not of the person. */
const SHELLS_OWN = /^(_|PWD|OLDPWD|SHLVL|TERM|PS\d)$/

let reading: Promise<NodeJS.ProcessEnv> | undefined

function parse(printed: string): NodeJS.ProcessEnv {
  const pairs = printed.split('\0').map((line) => /^([A-Za-z_]\w*)=([^]*)$/.exec(line) ?? [])
  return Object.fromEntries(
    pairs.flatMap(([, name, value]) => (name && !SHELLS_OWN.test(name) ? [[name, value]] : [])),
  )
}

/** Does not wait for the output to close, since a profile may leave an agent running. */
function readProfile(): Promise<NodeJS.ProcessEnv> {
  const shell = process.env.SHELL || userInfo().shell || '/bin/sh'
  const child = spawn(shell, ['-i', '-l', '-c', PRINT], {
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
    timeout: WAIT_MS,
    killSignal: 'SIGKILL',
  })
  return new Promise((resolve) => {
    let printed = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [, variables = '', after] = (printed += text).split(MARK)
      if (after !== undefined) resolve(parse(variables))
    })
    child.on('error', () => resolve({})).on('close', () => resolve({}))
    setTimeout(() => resolve({}), WAIT_MS).unref()
  })
}

/** An app started from the Dock or a launcher has not been through the person's shell profile. */
function missesProfile(): boolean {
  const { TERM, XDG_CURRENT_DESKTOP, DESKTOP_SESSION } = process.env
  if (TERM && TERM !== 'linux') return false
  return process.platform === 'darwin' || Boolean(XDG_CURRENT_DESKTOP || DESKTOP_SESSION)
}

/** The variables that a program gets when the person starts it in a terminal. */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  if (!missesProfile()) return process.env
  const profile = await (reading ??= readProfile())
  const folders = [profile, process.env].flatMap(({ PATH }) => PATH?.split(delimiter) ?? [])
  return { ...process.env, ...profile, PATH: [...new Set(folders)].join(delimiter) }
}
