// Which lines of a command's output only show an error's words, and tell of nothing that it met.
import { resolve } from 'node:path'
import { realOrSame } from '../files/stat.ts'
import { readSmallFile } from './sandbox/git-settings.ts'
import type { Layout } from './sandbox/layout.ts'
import { isWritable, mountAt } from './sandbox/planner.ts'

interface Source {
  command: string
  directories: string[]
  layout: Layout
  /** The earliest time of which the output can be news. */
  since: number
}

/** The line of a numbered file or a diff, or the name of a test that passed. */
const SHOWN = /^(\d+[:-]|[+-]\s|\s*(\d+\t|[✓✔√]|ok \d))/
/** How a log's line begins, which is much like a numbered one. */
const STAMPED = /^(\d{4}-\d\d-\d\d|\d?\d:\d\d:\d\d(?!:))/
/** A search result, but also how many programs say where a message comes from. */
const FILE_AND_LINE = /^(\S+?):\d+:(.*)/
const NUMBERS_ITS_FINDS = /\b(rg|ag|ack)\b|grep\b[^|;&]*\s(-\w*n|--line-number)/
/** A date and a time early in a line, and not in a file's name. */
const LOG_DATE = /^(?:[^/]{0,40}?[\s["'=])?(\d{4})[-/](\d\d)[-/](\d\d)[T ]\d\d:\d\d/
/** Enough for any time zone. */
const OLD_AFTER_MS = 2 * 24 * 3600_000

function isOld(line: string, since: number): boolean {
  const date = LOG_DATE.exec(line)?.slice(1).join('-') ?? ''
  return Date.parse(date) < since - OLD_AFTER_MS
}

/** The file settles it, if the command can read that too. */
function isSearchResult(line: string, { command, directories, layout }: Source): boolean {
  const [, name, text = ''] = FILE_AND_LINE.exec(line) ?? []
  if (!name) return false
  for (const path of directories.map((folder) => realOrSame(resolve(folder, name)))) {
    const bytes = isWritable(mountAt(layout.mounts, path)) ? readSmallFile(path) : undefined
    if (bytes?.includes(text.trim())) return true
  }
  return NUMBERS_ITS_FINDS.test(command.replaceAll(/'[^']*'|"[^"]*"/g, ''))
}

export const isQuoted = (line: string, source: Source): boolean =>
  isOld(line, source.since) ||
  (!STAMPED.test(line) && SHOWN.test(line)) ||
  isSearchResult(line, source)
