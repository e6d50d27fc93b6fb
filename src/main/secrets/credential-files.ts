// Files such as secrets.yaml or .netrc hold logins among other things: a manifest, a translation or
// a list of hosts. So in these a value counts only if its name, its place or its look gives it away.
import { isToken, secretOf } from './env-file.ts'
import { isPlaceholder } from './finding.ts'
import { isBlank, isSecretName } from './harmless.ts'
import type { KnownSecret } from './known.ts'

/** `name: value` or `name = value`, anywhere on a line. */
const PAIR =
  /(?<![\w.-])(([\w.-]{1,200})["']?[ \t]*[=:][ \t]*)(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|([^\s"'{[]\S*)(?=[ \t]*(?:#|\r?$)))/gm
const NETRC_PASSWORD = /\b(password\s+)("[^"\n]*"|\S+)/g
const PGPASS_PASSWORD = /^((?:(?:\\.|[^\\:\n#])*:){4})([^\r\n]+)/gm

function* byPlace(text: string, form: RegExp, label: string): Generator<KnownSecret> {
  for (const [, lead = '', value = ''] of text.matchAll(form)) {
    if (!isBlank(value)) yield secretOf(value, label, [lead], true)
  }
}

function* byName(text: string, holdsIds: boolean): Generator<KnownSecret> {
  for (const [, lead = '', name = '', double, single, bare] of text.matchAll(PAIR)) {
    const value = double ?? single ?? bare ?? ''
    const isPossible = /^[!-~]{4,}$/.test(value) && !isBlank(value) && !isPlaceholder(value)
    // An address keeps its host, and its password is found by its form.
    if (!isPossible || (/^\w+:\/\//.test(value) && !isSecretName(name))) continue
    const quote = bare ? '' : double ? '"' : "'"
    if (isSecretName(name) || (!holdsIds && isToken(value)))
      yield secretOf(value, name, [lead + quote], true)
  }
}

export function credentialSecrets(fileName: string, text: string): KnownSecret[] {
  if (/netrc$/i.test(fileName)) return [...byPlace(text, NETRC_PASSWORD, fileName)]
  if (/pgpass/i.test(fileName)) return [...byPlace(text, PGPASS_PASSWORD, fileName)]
  // The ids of machines and networks look as generated as any key.
  return [...byName(text, /\.tfvars/i.test(fileName))]
}
