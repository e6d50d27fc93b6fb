import { type Finding, looksRandom, urlPasswords } from './finding.ts'

/**
 * Something that each rule's matches must hold. One pass for these finds the few lines on which
 * the rules are worth running. A test holds a sample for every rule, and fails on a new one.
 */
const CLUES = [
  /_(?<=(?:npm|gsk|hf|lin_api|ntn|shp\w\w|gh[pousr]|github_pat|glc|glsa|ops|vc[piark]|dckr_pat|figd)_)[\w+/-]{20}/g,
  /-(?<=(?:sk|xox[bpaor]|xapp|glpat)-)/g,
  /SG\.|hv[sbr]\.|dapi[\da-fA-F]{32}|_authToken=/g,
  /ccess_?[Kk][Ee][Yy]|CCESS_?[Kk][Ee][Yy]/g,
  /:\/\/(?:[^\s@]{1,400}@|hooks\.slack)/gi,
]

/** Private keys have their own search, and no comment in a file may turn the scan off. */
export const UNUSED_RULES = /-(privatekey|gcp|filter-comments)$/

/** Keys that the preset lacks, among them those of the providers that this app supports. */
const OTHER_KEYS =
  /\b(?:sk-(?:[a-z]{2,4}\d{0,2}-){0,2}(?=[\w-]{0,40}\d)[A-Za-z\d][\w-]{31,250}|[sr]k_live_[A-Za-z\d]{24,}|AIza[\w-]{35}|(?:LTAI|AKLT|AKID)[A-Za-z\d]{16,}|AKIA[A-Z\d]{16})(?![\w-])/g

type Scan = (text: string) => Finding[]

let loading: Promise<Scan> | undefined

/** Runs the rules without secretlint's core, whose profiler keeps a record of every run. */
export function loadSecretlint(): Promise<Scan> {
  return (loading ??= import('@secretlint/secretlint-rule-preset-recommend').then(({ rules }) => {
    let reported: { label: string; value: string }[] = []
    const context = {
      createTranslator: () => (label: string, data: Record<string, string>) =>
        Object.entries(data)
          .filter(([name]) => name !== 'typeName')
          .map(([, value]) => ({ label, value })),
      report: ({ message }: { message: typeof reported }) => reported.push(...message),
    }
    const handlers = rules
      .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
      .map((rule) => rule.create(context as never, {}))

    function check(lines: string) {
      // The rules pass over a token that follows a letter, and Chinese puts no space before one.
      const content = lines.replace(/[\u0080-\uffff]/g, ' ')
      reported = []
      // A result has no file name, so the rules that depend on one are given each that they know.
      const filePath = content.includes('_authToken=') ? '.npmrc' : 'package.json'
      for (const handler of handlers) void handler.file?.({ content, filePath } as never)
      return reported
    }

    return (text) => locate(check(text), text)
  }))
}

/** The rules are loaded only for a text that has a line worth their time. */
export async function findByRules(text: string): Promise<Finding[]> {
  const findings = otherKeys(text)
  for (const { start, content } of suspectLines(text)) {
    const scan = await loadSecretlint()
    for (const found of scan(content)) findings.push({ ...found, start: start + found.start })
  }
  return findings
}

/** Each comes with the line after it, where an assignment's value may stand. */
function suspectLines(text: string): { start: number; content: string }[] {
  const ends = new Map<number, number>()
  const lineEnd = (from: number) => text.indexOf('\n', from) + 1 || text.length
  for (const clue of CLUES) {
    clue.lastIndex = 0
    for (let match; (match = clue.exec(text));) {
      clue.lastIndex = lineEnd(match.index)
      ends.set(text.lastIndexOf('\n', match.index) + 1, lineEnd(clue.lastIndex))
    }
  }
  return Array.from(ends, ([start, end]) => ({ start, content: text.slice(start, end) }))
}

/** Some rules report a range that is off, so a value is found by its text. */
function locate(reported: { label: string; value: string }[], content: string): Finding[] {
  const findings = [...urlPasswords(content)]
  for (const [text, label] of new Map(reported.map(({ label, value }) => [value, label]))) {
    if (/:\/\/.*@/.test(text)) continue
    const value =
      label === 'Npmrc_authToken' ? /^[\w+/=.-]{16,}/.exec(text.replace(/^["']/, ''))?.[0] : text
    if (!value || isSample(value)) continue
    for (let at = -1; (at = content.indexOf(value, at + 1)) >= 0;)
      findings.push({ start: at, value, label })
  }
  return findings
}

const isSample = (value: string) =>
  /x{8}|example|your[-_]|\$\{/i.test(value) || /^[a-z_]+$/.test(value)

function otherKeys(text: string): Finding[] {
  return Array.from(text.matchAll(OTHER_KEYS), ({ 0: value, index }) => ({
    start: index,
    value,
    label: 'API_KEY',
  })).filter(({ value }) => !isSample(value) && (/^[A-Z]/.test(value) || looksRandom(value)))
}
