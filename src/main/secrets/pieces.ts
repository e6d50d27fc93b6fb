// A command that reads a file of secrets may show a value cut short, or spread over a dump of bytes.
import type { Finding } from './finding.ts'
import type { Exposure, KnownSecret } from './known.ts'

/** Fewer characters give little away, and are how programs say which key they use. */
const MIN_PIECE = 8
/** Lines that begin with an offset, as `xxd`, `od`, `hexdump` and `Format-Hex` print them. */
const DUMP = /^(?: *0000[\da-f]{2,12}:?[ \t]+\S.*(?:\r?\n(?= *0000)|$))+/gim

function* beginnings(text: string, { value, label }: KnownSecret): Generator<Finding> {
  const head = value.slice(0, MIN_PIECE)
  for (let start = text.indexOf(head); start >= 0; start = text.indexOf(head, start + 1)) {
    let length = head.length
    while (length < value.length && text[start + length] === value[length]) length++
    // Where other letters follow, it is another value that begins alike.
    if (length < value.length && !/\w/.test(text.charAt(start + length)))
      yield { start, value: value.slice(0, length), label }
  }
}

export function findPieces(text: string, secrets: KnownSecret[], exposure?: Exposure): Finding[] {
  if (!exposure || secrets.length === 0) return []
  const { readsEnvFile, command } = exposure
  const cut = secrets
    .filter(({ label, beside }) => !beside && (readsEnvFile || command.includes(label)))
    .flatMap((secret) => [...beginnings(text, secret)])
  const dumps = readsEnvFile ? [...text.matchAll(DUMP)] : []
  return [...cut, ...dumps.map(({ 0: value, index }) => ({ start: index, value, label: '.env' }))]
}
