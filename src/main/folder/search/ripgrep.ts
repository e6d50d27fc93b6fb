import { isAscii } from 'node:buffer'
import { execFile } from 'node:child_process'
import { addAbortListener, once } from 'node:events'
import { closeSync, fstatSync, readSync } from 'node:fs'
import { sep } from 'node:path'
import { promisify } from 'node:util'
import { rgPath } from '@vscode/ripgrep'
import { cleanEnd, cleanStart } from '../../files/text/cut.ts'
import { CANNOT_RUN, launcher } from './launcher.ts'

/** A program cannot be started from inside the app's archive. */
const PROGRAM = rgPath.replace(/\.asar(?=[\\/]node_modules[\\/]@vscode)/, '.asar.unpacked')
const ALWAYS = ['--no-config', '--path-separator=/', '--crlf', '--null', '--with-filename']
const LINE_FORMAT = [
  '--no-heading',
  '--line-number',
  '--column',
  '--no-context-separator',
  '--field-match-separator=\x01',
]

const SHOWN_LENGTH = 400
const SHOWN_BEFORE = 120
/** How much of an excerpt's end may be dropped so as not to break a word. */
const END_REACH = 200

export interface Line {
  /** When ripgrep counts, the count. */
  number: number
  /** False for a line of context. */
  isMatch: boolean
  /** Of a long line, only the part around the match. */
  text: string
}

export interface FileLines {
  path: string
  lines: Line[]
  /** Every line is ASCII and ends in LF, so it reads the same whatever the file's encoding. */
  isPlain: boolean
}

/** Why ripgrep did not search a path, or not all of it. */
export type Skip = 'ignored' | 'binary' | 'tooSlow' | 'unreadable'

/** Only its debug log names what it ignores and what it takes for binary. */
const SKIPS: [Skip, RegExp][] = [
  ['ignored', /^rg: DEBUG.*?: ignoring (.*): Ignore\(IgnoreMatch\(Gitignore/gm],
  ['binary', /^rg: DEBUG.*?: ignoring (.*): found binary data/gm],
  ['tooSlow', /^rg: (?!DEBUG)(.*): PCRE2: error matching/gm],
  ['unreadable', /^rg: (?!DEBUG)(.*?): .*\(os error \d+\)$/gm],
]
/** Messages about one path, or a faulty line in an ignore file. They stop no search. */
const HARMLESS = /^(rg: )?(DEBUG|.*(: PCRE2: error matching|\(os error \d+\)|: line \d+: )).*/gm
/** This comes between the lines, before the next path. */
const BINARY_WARNING = /^.*: WARNING: stopped searching binary file .*\n/s

/** ripgrep refused its arguments. The message is its own. */
export class RipgrepError extends Error {}

export interface Run {
  cwd: string
  args: string[]
  signal: AbortSignal
  /** Called once the run is over. */
  onSkip: (why: Skip, path: string) => void
}

function excerpt(line: string, at: number): string {
  if (line.length <= SHOWN_LENGTH) return line
  const start = cleanStart(line, at - SHOWN_BEFORE, SHOWN_BEFORE)
  const end = cleanEnd(line, start + SHOWN_LENGTH, END_REACH)
  // A copy, since a slice would keep the whole line alive.
  const shown = Buffer.from(line.slice(start, end)).toString()
  const gap = (length: number): string => (length > 0 ? `[${length} characters left out]` : '')
  return gap(start) + shown + gap(line.length - end)
}

/** Reads a match, whose column may be missing, a line of context or a count. */
function lineOf(record: Buffer): Line {
  const [head = '', number, column] =
    /^(\d+)(?:\x01(?:(\d+)\x01)?|-)?/.exec(record.toString('latin1', 0, 48)) ?? []
  const bytes = record.subarray(head.length)
  const at = bytes.toString('utf8', 0, Number(column ?? 1) - 1).length
  const text = excerpt(bytes.toString().replace(/\r$/, ''), at)
  return { number: Number(number), isMatch: !head.endsWith('-'), text }
}

/** Splits the output into paths, which end in a NUL, and the line that follows each. */
async function* recordsOf(output: AsyncIterable<Buffer>): AsyncGenerator<[string, Buffer]> {
  let parts: Buffer[] = []
  let path: string | undefined
  for await (let chunk of output) {
    for (let end; (end = chunk.indexOf(path === undefined ? 0 : 0x0a)) >= 0;) {
      const field = Buffer.concat([...parts, chunk.subarray(0, end)])
      parts = []
      chunk = chunk.subarray(end + 1)
      if (path !== undefined) yield [path, field]
      path = path === undefined ? field.toString().replace(BINARY_WARNING, '') : undefined
    }
    parts.push(chunk)
  }
}

const withoutDot = (path: string): string => path.replace(/^\.[\\/]/, '')

function readLog(descriptor: number): string {
  const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size)
  return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, 0))
}

/** Runs ripgrep and gives what it finds, a file at a time. Leaving the loop ends it. */
export async function* ripgrep({ cwd, args, signal, onSkip }: Run): AsyncGenerator<FileLines> {
  signal.throwIfAborted()
  const { child, log } = launcher.start(PROGRAM, [...ALWAYS, ...LINE_FORMAT, ...args], cwd)
  const listener = addAbortListener(signal, () => child.kill())
  try {
    const closed = once(child, 'close')
    closed.catch(() => {})
    let file: FileLines | undefined
    for await (const [printed, record] of recordsOf(child.stdout!)) {
      const path = withoutDot(printed)
      if (file && file.path !== path) yield file
      if (file?.path !== path) file = { path, lines: [], isPlain: true }
      file.lines.push(lineOf(record))
      file.isPlain &&= isAscii(record) && !record.subarray(0, -1).includes(0x0d)
    }
    const [code] = await closed
    if (code === null) throw new Error('The search was ended by the system. Narrow it.')
    if (code >= CANNOT_RUN) throw new Error(`The search could not start: ${readLog(log).trim()}`)
    if (file) yield file
    const complaint = code > 1 && !file && readLog(log).replaceAll(HARMLESS, '').trim()
    if (complaint) throw new RipgrepError(complaint.replace(/^rg: /, ''))
  } catch (error) {
    signal.throwIfAborted()
    throw error
  } finally {
    listener[Symbol.dispose]()
    child.kill()
    const text = readLog(log)
    closeSync(log)
    for (const [why, form] of SKIPS) {
      for (const [, path] of text.matchAll(form))
        onSkip(why, withoutDot(path!).replaceAll(sep, '/'))
    }
  }
}

/** The globs of one of ripgrep's file types, such as `py`. */
export async function globsOfType(type: string): Promise<string[]> {
  const { stdout } = await promisify(execFile)(PROGRAM, ['--no-config', '--type-list'], {
    windowsHide: true,
  })
  const line = stdout.split(/\r?\n/).find((each) => each.startsWith(`${type}: `))
  if (!line) throw new Error(`There is no file type "${type}". Use glob, as in *.${type}.`)
  return line.slice(type.length + 2).split(', ')
}
