import { basename } from 'node:path'
import type { FoundSecret } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { SecretAnswer } from '../../shared/rules.ts'
import type { Folder } from '../folder/folder.ts'
import { isEnvFile } from '../folder/kinds.ts'
import { SecretAnswers } from './answers.ts'
import { findEncoded } from './encoded.ts'
import { envSecrets } from './env-file.ts'
import { environmentSecrets } from './environment.ts'
import type { Finding } from './finding.ts'
import { isWords } from './harmless.ts'
import { type Exposure, findKnown, isDistinctive, type KnownSecret } from './known.ts'
import { findPieces } from './pieces.ts'
import { privateKeyLines } from './private-keys.ts'
import { readSmallText, SecretFiles, secretsIn } from './secret-files.ts'
import { findByRules } from './secretlint.ts'
import { envLinesIn, fileNameOf } from './shown-files.ts'

const MASK_PREFIX = 'MASKED_SECRET_'
/** Also a mask that the model copied wrongly, which must not reach the disk either. */
const MASK = new RegExp(`${MASK_PREFIX}(?:[\\da-f]{12}|\\w{4,})`, 'g')
const MAX_TARGET_BYTES = 64 * 1024 * 1024
const MAX_SEEN = 2000
/** grep puts the file's path before each line. */
const LEADING_PATH = /^[^\n:]{1,4096}(?=:)/gm

/** Spares most git commands a look at the repository's history. */
const ASSIGNS = /[A-Z][A-Z\d_]+ ?=|^[ +-]?[\w.]+=/m
const ABOUT_MASKS = `\n\n[Each ${MASK_PREFIX}… stands for a secret. To edit a file that holds one, copy the mask exactly; the real value is kept. Masks do not work in commands.]`

/** Null means that the turn was stopped: nothing is remembered, and the text is withheld. */
type Ask = (found: FoundSecret[]) => Promise<SecretAnswer | null>

/** Where a text comes from. */
export interface Source {
  /** What the call that gave it did. */
  effects?: readonly Effect[]
  /** The name of the file that it is. */
  fileName?: string
  /** The person wrote it. They mean to send it, so only an earlier "as it is" spares the question. */
  isMessage?: boolean
}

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
  readonly #home: (() => Secrets | undefined) | undefined
  /** Found earlier in this run, and so recognised even without what gave them away. */
  readonly #seen = new Map<string, KnownSecret>()
  /** What each mask of this run stands for. */
  readonly #masked = new Map<string, string>()

  /** `home` is given for a worktree, which lacks its project's untracked files. */
  constructor(
    folder: Pick<Folder, 'root' | 'dataDir' | 'inventory'>,
    answers = new SecretAnswers(folder.dataDir),
    home?: () => Secrets | undefined,
    added: () => Pick<Folder, 'inventory'>[] = () => [],
  ) {
    this.answers = answers
    this.#files = new SecretFiles(folder, added)
    this.#home = home
    // Read ahead of the first message. A failure comes again with that message, which reports it.
    setImmediate(() => void this.#files.current().catch(() => {}))
  }

  /** What may leave for the provider, or null if the text is withheld. */
  async screen(text: string, ask: Ask, source: Source = {}): Promise<string | null> {
    const findings = await this.#find(text, source)
    if (findings.length === 0) return text
    const distinct = [...new Map(findings.map((finding) => [finding.value, finding])).values()]
    const answers = new Map(distinct.map(({ value }) => [value, this.answers.answerFor(value)]))
    if (!source.isMessage && [...answers.values()].includes('withhold')) return null
    const open = distinct.filter(({ value }) =>
      source.isMessage ? answers.get(value) !== 'reveal' : !answers.get(value),
    )
    if (open.length > 0) {
      const answer = await ask(this.#describe(open))
      // Taking a message back says nothing about the files that hold the same secret.
      if (!answer || (answer === 'withhold' && source.isMessage)) return null
      this.answers.remember(open, answer)
      if (answer === 'withhold') return null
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
    const fileName = basename(realPath)
    const own = await this.#find(current, { fileName })
    const isEnv = isEnvFile(fileName)
    const others = isEnv ? await this.#known() : []
    const values = new Map([
      ...(isEnv ? this.#masked : []),
      ...[...others, ...own].map(({ value }) => [this.#maskOf(value), value] as const),
    ])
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
    const home = this.#home?.()
    const shared = home ? await home.#known() : []
    return [...(await this.#files.current()), ...this.#seen.values(), ...shared]
  }

  /** Takes in the files of secrets that a text comes from, and gives those that only it shows. */
  async #trace(text: string, { effects = [], fileName }: Source) {
    let exposure: Exposure | undefined
    let mayBeEnvFile = false
    for (const path of new Set(text.match(LEADING_PATH))) this.#files.note(path)
    for (const effect of effects) {
      if ('path' in effect && !this.#files.note(effect.path))
        mayBeEnvFile ||= isEnvFile(basename(effect.path))
      if (effect.kind !== 'command') continue
      const named = this.#files.noteCommand(effect)
      exposure = { command: effect.command, readsEnvFile: named !== 'none' }
      mayBeEnvFile ||= named === 'unknown'
      if (/\bgit\b/.test(effect.command) && (named !== 'none' || ASSIGNS.test(text)))
        await this.#files.noteVersions(effect)
    }
    const shown = [...envSecrets(envLinesIn(text, mayBeEnvFile))]
    if (fileName) shown.push(...secretsIn(fileNameOf(fileName), text))
    return { shown, exposure }
  }

  async #find(text: string, source: Source): Promise<Finding[]> {
    const { shown, exposure } = await this.#trace(text, source)
    const [byRules, remembered] = await Promise.all([findByRules(text), this.#known()])
    const known = [...remembered, ...shown, ...(await environmentSecrets())]
    const byForm = [...privateKeyLines(text), ...byRules]
    const findings = [
      ...findKnown(text, known, exposure),
      ...byForm,
      ...findEncoded(text, known),
      ...findPieces(text, known, exposure),
      ...(source.isMessage ? this.#answeredWords(text) : []),
    ]
    const found = new Set(findings.map(({ value }) => value))
    const lasting: KnownSecret[] = [
      ...known.filter(({ value }) => found.has(value)),
      ...byForm.filter(({ value }) => isDistinctive(value)),
    ]
    for (const secret of lasting) {
      if (this.#seen.size >= MAX_SEEN || this.#seen.has(secret.value)) continue
      // A copy: a slice would keep the whole result in memory.
      const copy = structuredClone(secret)
      this.#seen.set(copy.value, copy)
    }
    return merged(findings, text)
  }

  /** Secrets of earlier runs, which may be in no file any more. Only their hashes were kept. */
  #answeredWords(text: string): Finding[] {
    return Array.from(text.matchAll(/[!#-&(-+\--9<>-_a-~]{8,}/g)).flatMap(({ 0: word, index }) =>
      [word, word.replace(/[.?!)]$/, '')].flatMap((value) => {
        const isPlain = !isDistinctive(value) || isWords(value)
        const label = isPlain ? undefined : this.answers.labelOf(value)
        return label ? { start: index, value, label } : []
      }),
    )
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
      const mask = this.#maskOf(value)
      this.#masked.set(mask, structuredClone(value))
      masked += text.slice(at, start) + mask
      at = start + value.length
    }
    return masked + text.slice(at) + ABOUT_MASKS
  }
}
