import { type Finding, isPlaceholder, looksRandom } from './finding.ts'

/** A value that was found in a file of secrets, or masked before. */
export interface KnownSecret extends Omit<Finding, 'start'> {
  /** Set for a value that could be an ordinary word. It counts only where its place gives it away. */
  beside?: {
    /** Texts that stand right before it. */
    leads: string[]
    isPassword: boolean
  }
}

/** How the command that printed a text may have parted values from their names. */
export interface Exposure {
  command: string
  readsEnvFile: boolean
}

const CALLED_A_PASSWORD = /(?:pass(?:word|wd)|pwd|密码)(?: is |[是为：]\s*|["']?\s*[=:]\s*)["'`]?$/i
const WORD_CHARACTER = /\w/

/** Whether a value is unlikely to turn up in ordinary text by chance. */
export const isDistinctive = (value: string): boolean =>
  value.length >= 20 ||
  (value.length >= 8 && /\p{L}/u.test(value) && /[^\p{L}_. -]/u.test(value)) ||
  (value.length >= 12 && looksRandom(value))

function isGivenAway(
  text: string,
  start: number,
  secret: KnownSecret,
  exposure?: Exposure,
): boolean {
  const { value, label, beside: { leads = [], isPassword = false } = {} } = secret
  const end = start + value.length
  if (WORD_CHARACTER.test(text.charAt(end))) return false
  const follows = (lead: string): boolean =>
    start >= lead.length &&
    text.startsWith(lead, start - lead.length) &&
    (/^\W/.test(lead) || !/[A-Za-z_]/.test(text.charAt(start - lead.length - 1)))
  if (leads.some(follows)) return true
  if (WORD_CHARACTER.test(text.charAt(start - 1))) return false

  const before = text.slice(Math.max(0, start - label.length - 20), start)
  if (isPassword) {
    const at = before.lastIndexOf(label)
    if (at >= 0 && /^["']?\s*[=:]\s*["'`]?$/.test(before.slice(at + label.length))) return true
    if (CALLED_A_PASSWORD.test(before) && !isPlaceholder(value)) return true
  }
  if (!exposure) return false
  const { command, readsEnvFile } = exposure
  if (['$', '${'].some((sign) => command.includes(sign + label))) return true
  if (command.toLowerCase().includes(`env:${label.toLowerCase()}`)) return true
  if (readsEnvFile && isPassword && command.includes(label)) return true
  if (readsEnvFile && before.trimEnd().endsWith(label)) return true
  const isAlone = /(^|\n)["']?$/.test(before) && /^["']?\r?(\n|$)/.test(text.slice(end, end + 3))
  return isAlone && (readsEnvFile || command.includes(label))
}

export function findKnown(
  text: string,
  secrets: Iterable<KnownSecret>,
  exposure?: Exposure,
): Finding[] {
  const findings: Finding[] = []
  for (const secret of secrets) {
    const { value, label, group, beside } = secret
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
      if (!beside || isGivenAway(text, start, secret, exposure))
        findings.push({ start, value, label, group })
    }
  }
  return findings
}
