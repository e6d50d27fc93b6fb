import { isUtf8 } from 'node:buffer'
import type { Finding } from './finding.ts'
import { findKnown, type KnownSecret } from './known.ts'

/** One run, or lines that were wrapped at a fixed width. The look ahead passes short words by. */
const BASE64 =
  /(?<![A-Za-z\d+/])(?=[A-Za-z\d+/]{10})(?:(?:[A-Za-z\d+/]{4}){15,19}\r?\n)*[A-Za-z\d+/]{2,}={0,2}/g
const MIN_LENGTH = 12

/** Known secrets as programs pass them on: in an address, in JSON, in base64 or in hex. */
export function findEncoded(text: string, secrets: KnownSecret[]): Finding[] {
  if (secrets.length === 0) return []
  const respelled = secrets.flatMap(({ value, label, beside }) => {
    if (beside || /^[\w.-]+$/.test(value)) return []
    const spellings = [encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1)]
    return spellings.flatMap((spelling) => (spelling === value ? [] : { value: spelling, label }))
  })
  const findings = findKnown(text, respelled)
  for (const { 0: value, index: start } of text.matchAll(BASE64)) {
    if (value.length < MIN_LENGTH) continue
    const digits = value.replace(/\s/g, '')
    const encoding = /^[\da-f]+$/i.test(digits) ? 'hex' : 'base64'
    const bytes = Buffer.from(digits, encoding)
    const [found] = isUtf8(bytes) ? findKnown(bytes.toString(), secrets) : []
    if (found) findings.push({ start, value, label: `${found.label} (${encoding})` })
  }
  return findings
}
