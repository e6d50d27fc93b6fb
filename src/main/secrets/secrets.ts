import { basename } from 'node:path'
import type { FoundSecret } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { SecretAnswer } from '../../shared/rules.ts'
import type { Folder } from '../folder/folder.ts'
import { isEnvFile } from '../folder/kinds.ts'
import { SecretAnswers } from './answers.ts'
import type { Finding } from './finding.ts'
import { findKnown, isDistinctive, type KnownSecret } from './known.ts'
import { privateKeyLines } from './private-keys.ts'
import { readSmallText, SecretFiles } from './secret-files.ts'
import { loadSecretlint } from './secretlint.ts'

const MASK_PREFIX = 'MASKED_SECRET_'
/** Also a mask that the model copied wrongly, which must not reach the disk either. */
const MASK = new RegExp(`${MASK_PREFIX}(?:[\\da-f]{12}|\\w{4,})`, 'g')
const MAX_TARGET_BYTES = 64 * 1024 * 1024
const MAX_SEEN = 2000
const COMMAND_WORD = /[^\s'"`<>|&;()=,]+/g
const QUOTED = /(['"])(.{1,4096}?)\1/g
/** grep puts the file's path before each line. */
const LEADING_PATH = /^[^\n:]{1,4096}(?=:)/gm

const WITHHELD =
  'This result was withheld because it holds a secret that the user does not want sent. Go on without it, and do not try to read the secret another way.'
const ABOUT_MASKS = `\n\n[Each ${MASK_PREFIX}… stands for a secret. To edit a file that holds one, copy the mask exactly; the real value is kept. Masks do not work in commands.]`

/** Null means that the turn was stopped: nothing is remembered, and the text is withheld. */
type Ask = (found: FoundSecret[]) => Promise<SecretAnswer | null>

function glimpseOf(value: string): string {
  const shown = Math.min(4, Math.floor(value.length / 6))
  return `${value.slice(0, shown)}…${value.slice(value.length - shown)}`
}

/** In the order of the text. Secrets that overlap become one, so that no part of either shows. */
function merged(findings: Finding[], text: string): Finding[] {
  const kept: Finding[] = []
  for (const finding of findings.sort(
    (a, b) => a.start - b.start || b.value.length - a.value.length,
  )) {
    const last = kept.at(-1)
    const end = finding.start + finding.value.length
    if (!last || finding.start >= last.start + last.value.length) kept.push({ ...finding })
    else if (end > last.start + last.value.length) last.value = text.slice(last.start, end)
  }
  return kept
}

/** Keeps one folder's secrets from leaving for the provider unasked. */
export class Secrets {
  readonly answers: SecretAnswers
  readonly #files: SecretFiles
  /** Found earlier in this run, and so recognised even without what gave them away. */
  readonly #seen = new Map<string, KnownSecret>()

  constructor(
    folder: Pick<Folder, 'root' | 'dataDir' | 'inventory'>,
    answers = new SecretAnswers(folder.dataDir),
  ) {
    this.answers = answers
    this.#files = new SecretFiles(folder)
    // Read ahead of the first result. A failure comes again with that result, which reports it.
    setImmediate(() => void this.#files.current().catch(() => {}))
  }

  /** A .env or key file that a call names is judged as one, wherever it lies. */
  noteFilesOf(effects: readonly Effect[]): void {
    for (const effect of effects) {
      if ('path' in effect) this.#files.note(effect.path)
      if (effect.kind !== 'command') continue
      for (const word of effect.command.match(COMMAND_WORD) ?? [])
        this.#files.note(word, effect.cwd)
      for (const [, , quoted] of effect.command.matchAll(QUOTED))
        this.#files.note(quoted!, effect.cwd)
    }
  }

  /** What may leave for the provider. */
  async screen(text: string, ask: Ask): Promise<string> {
    for (const path of new Set(text.match(LEADING_PATH))) this.#files.note(path)
    const findings = await this.#find(text)
    if (findings.length === 0) return text
    const distinct = [...new Map(findings.map((finding) => [finding.value, finding])).values()]
    const answers = new Map(distinct.map(({ value }) => [value, this.answers.answerFor(value)]))
    if ([...answers.values()].includes('withhold')) return WITHHELD
    const open = distinct.filter(({ value }) => !answers.get(value))
    if (open.length > 0) {
      const answer = await ask(this.#describe(open))
      if (answer) this.answers.remember(open, answer)
      if (!answer || answer === 'withhold') return WITHHELD
      for (const { value } of open) answers.set(value, answer)
    }
    return this.#mask(
      text,
      findings.filter(({ value }) => answers.get(value) === 'mask'),
    )
  }

  /**
   * Puts real values back into text for a file. A secret goes only where it already is, or into
   * a .env file: a mask copied into a README must not publish it.
   */
  async unmask(text: string, realPath: string): Promise<string> {
    if (!this.hasMask(text)) return text
    const current = await readSmallText(realPath, MAX_TARGET_BYTES)
    const own = await this.#find(current)
    const others = isEnvFile(basename(realPath)) ? await this.#known() : []
    const values = new Map([...others, ...own].map(({ value }) => [this.#maskOf(value), value]))
    return text.replace(MASK, (mask) => {
      const value = values.get(mask) ?? (current.includes(mask) ? mask : undefined)
      if (value !== undefined) return value
      throw new Error(
        `${mask} stands for a secret that this file does not hold, so nothing was written. A secret can only stay in its file or move to a .env file. If the file has changed, read it again; otherwise write a placeholder, or read the value from the environment.`,
      )
    })
  }

  hasMask(text: string): boolean {
    return text.search(MASK) >= 0
  }

  async #known(): Promise<KnownSecret[]> {
    return [...(await this.#files.current()), ...this.#seen.values()]
  }

  async #find(text: string): Promise<Finding[]> {
    const [scan, known] = await Promise.all([loadSecretlint(), this.#known()])
    const findings = merged(
      [...findKnown(text, known), ...privateKeyLines(text), ...scan(text)],
      text,
    )
    for (const { value, label, group } of findings) {
      if (this.#seen.size >= MAX_SEEN || !isDistinctive(value)) continue
      // A copy: a slice would keep the whole result in memory.
      const copy = structuredClone({ value, label, group })
      this.#seen.set(copy.value, copy)
    }
    return findings
  }

  #describe(findings: Finding[]): FoundSecret[] {
    const labels = new Map(findings.map(({ value, group, label }) => [group ?? value, label]))
    return Array.from(labels, ([value, label]) => ({
      id: this.answers.idOf(value),
      label,
      glimpse: glimpseOf(value),
    }))
  }

  #maskOf(value: string): string {
    return MASK_PREFIX + this.answers.idOf(value)
  }

  #mask(text: string, findings: Finding[]): string {
    if (findings.length === 0) return text
    let masked = ''
    let at = 0
    for (const { start, value } of findings) {
      masked += text.slice(at, start) + this.#maskOf(value)
      at = start + value.length
    }
    return masked + text.slice(at) + ABOUT_MASKS
  }
}
