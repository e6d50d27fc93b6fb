// The parts of the check. Each throws a UserError that says what it saw instead of the right result.
import { readFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { changeIdsIn } from '../../../shared/change-ids.ts'
import { UserError } from '../../../shared/phrase.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import type { Keyring } from '../../model/keys.ts'
import { findShell } from '../../shell/environment.ts'
import type { ScratchProject } from './scratch-project.ts'

const GREETING = '你好，世界 ✅'
const POLL_MS = 25
const WATCHER_WAIT_MS = 5000
/** Several beats of the process that Stop has to end. */
const SILENCE_MS = 600

/** 你好 and 世界 in GBK. */
const [HELLO, WORLD] = ['c4e3bac3', 'cac0bde7']
const gbkLines = (...lines: string[]) => Buffer.from(`${lines.join('0d0a')}0d0a`, 'hex')
/** “这是一个中文文件。”, so that there is enough text to tell the encoding by. */
const HEADING = 'd5e2cac7d2bbb8f6d6d0cec4cec4bcfea1a3'

/** Something that the system does not offer, and the app does without. */
export class Absent extends UserError {}

const inShell = (commands: { bash: string; powershell: string }) => commands[findShell().syntax]

async function until(isMet: () => unknown, signal: AbortSignal): Promise<void> {
  while (!isMet()) await delay(POLL_MS, undefined, { signal })
}

function expectText(output: string, ...wanted: string[]): void {
  const expected = wanted.find((text) => !output.includes(text))
  if (expected) throw new UserError('check:problems.output', { expected, detail: output })
}

/** Null stands for no file. */
function expectFile(scratch: ScratchProject, name: string, content: string | Buffer | null): void {
  const found = orUndefined(() => readFileSync(scratch.path(name)))
  const isRight = content === null ? !found : found?.equals(Buffer.from(content))
  if (!isRight) throw new UserError('check:problems.content', { name })
}

export async function shell(scratch: ScratchProject): Promise<void> {
  scratch.write('文件 名.txt', '')
  const command = inShell({
    bash: `echo '${GREETING}'; echo *.txt`,
    powershell: `Write-Output '${GREETING}'; Get-ChildItem -Name`,
  })
  expectText((await scratch.call('bash', { command })).text, GREETING, '文件 名.txt')
  const { details, text } = await scratch.attempt('bash', { command: 'exit 3' })
  if (details?.exitCode !== 3) throw new UserError('check:problems.exitCode', { detail: text })
}

/** A process below the shell writes a beat. It ends by itself once the folder is gone. */
export async function stop(scratch: ScratchProject, signal: AbortSignal): Promise<void> {
  const command = inShell({
    bash: `"$BASH" -c '(while [ $SECONDS -lt 60 ] && echo >> beat; do sleep 0.1; done) & wait' & wait`,
    powershell: `& (Get-Process -Id $PID).Path -NoProfile -Command 'foreach ($n in 1..600) { Add-Content beat x -ErrorAction Stop; Start-Sleep -Milliseconds 100 }'`,
  })
  const beats = () => statsOf(scratch.path('beat'))?.size
  const conversation = await scratch.conversation()
  let isOver = false
  const turn = scratch.attempt('bash', { command }).finally(() => (isOver = true))
  await Promise.race([turn, until(() => isOver || beats(), signal)])
  if (isOver)
    throw new UserError('check:problems.call', { tool: 'bash', detail: (await turn).text })
  conversation.stop()
  await turn
  const atStop = beats()
  await delay(SILENCE_MS)
  if (beats() !== atStop) throw new UserError('check:problems.survived')
}

export async function watcher(scratch: ScratchProject): Promise<void> {
  const { watcher } = scratch.project.folder
  const heard = new Set<string | null>()
  const releases = [watcher.watch(''), watcher.subscribe((path) => heard.add(path))]
  try {
    await watcher.sync()
    scratch.write('新.txt', '')
    await until(() => heard.has('新.txt'), AbortSignal.timeout(WATCHER_WAIT_MS)).catch(() => {
      throw new UserError(`check:problems.${watcher.isExhausted ? 'noWatches' : 'unnoticed'}`)
    })
  } finally {
    for (const release of releases) release()
  }
}

export async function write(scratch: ScratchProject): Promise<void> {
  await scratch.call('write_file', { path: '目录/写.txt', content: `${GREETING}\n` })
  expectFile(scratch, '目录/写.txt', `${GREETING}\n`)
  scratch.write('gbk.txt', gbkLines(HEADING, HELLO))
  await scratch.call('read_file', { path: 'gbk.txt' })
  await scratch.call('edit_file', { path: 'gbk.txt', old_text: '你好', new_text: '世界' })
  expectFile(scratch, 'gbk.txt', gbkLines(HEADING, WORLD))
}

export async function search(scratch: ScratchProject): Promise<void> {
  scratch.write('深/处/找.md', '大海捞针\n')
  expectText((await scratch.call('glob', { pattern: '**/*.md' })).text, '找.md')
  expectText((await scratch.call('grep', { pattern: '海.针' })).text, '找.md', '大海捞针')
}

/** Takes back a file tool's edit, and a command that deleted one file and made another. */
export async function undo(scratch: ScratchProject): Promise<void> {
  const before = { 'edited.txt': 'before\r\n', '删.txt': `${GREETING}\n`, 'made.txt': null }
  for (const [name, content] of Object.entries(before)) if (content) scratch.write(name, content)
  const conversation = await scratch.conversation()
  const start = conversation.branch().length
  await scratch.call('read_file', { path: 'edited.txt' })
  await scratch.call('edit_file', { path: 'edited.txt', old_text: 'before', new_text: 'after' })
  await scratch.call('bash', { command: `echo made > made.txt; rm '删.txt'` })
  expectFile(scratch, '删.txt', null)
  const ids = changeIdsIn(conversation.branch().slice(start))
  const { problem } = await conversation.undo(ids, { isWhole: true })
  if (problem) throw new UserError(problem.key, problem.params)
  for (const [name, content] of Object.entries(before)) expectFile(scratch, name, content)
}

export async function keyring(system: Keyring): Promise<void> {
  if (!system.isAvailable()) {
    // Windows and macOS always have one, so there it has refused.
    throw process.platform === 'linux'
      ? new Absent('check:noKeyring')
      : new UserError('check:problems.keyringClosed')
  }
  const sealed = system.seal(GREETING)
  if (sealed.includes(GREETING) || system.open(sealed) !== GREETING)
    throw new UserError('check:problems.keyringWrong')
}
