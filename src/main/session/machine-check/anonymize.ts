import { homedir, hostname, userInfo } from 'node:os'
import { basename } from 'node:path'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import { environmentSecrets } from '../../secrets/environment.ts'
import { findByRules } from '../../secrets/secretlint.ts'

const MAX_LENGTH = 600
const ADDRESS = /\b[a-z][a-z\d+.-]*:\/\/[^\s'"]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)*/gi
/** A folder's name can hold spaces, so a path runs to the last separator before a quote or colon. */
const PATH = /(?<![\w.])(?:[a-z]:|~)?[\\/](?:[^\n'":]*[\\/])?[^\s'":]+/gi
const SYSTEM_PATH = /^(?:\/(?:usr\/s?bin|s?bin|proc|sys|dev)|[a-z]:\\windows)[\w./\\-]*$/i

/** Matches a folder however a program spells it: in either case, and with either slash. */
const spellingsOf = (folder: string): RegExp =>
  new RegExp(
    folder
      .split(/[\\/]/)
      .map((name) => RegExp.escape(name))
      .join('[\\\\/]+'),
    'gi',
  )

function personalNames(): string[] {
  const names = [orUndefined(() => userInfo())?.username ?? '', basename(homedir()), hostname()]
  return [...names, hostname().split('.')[0] ?? ''].filter(Boolean)
}

/** What a program said, shortened, and without what tells of the person. */
export async function anonymize(said: string, scratch: string): Promise<string> {
  const secrets = [...(await environmentSecrets()), ...(await findByRules(said))]
  let text = said
  for (const { value } of secrets.sort((a, b) => b.value.length - a.value.length))
    text = text.replaceAll(value, '<secret>')
  text = text.replace(ADDRESS, '<address>').replace(spellingsOf(scratch), 'scratch')
  for (const home of [homedir(), realOrSame(homedir())])
    if (basename(home)) text = text.replace(spellingsOf(home), '~')
  text = text.replace(PATH, (path) => (SYSTEM_PATH.test(path) ? path : '<path>'))
  for (const name of personalNames()) {
    const word = new RegExp(`(?<![a-z<])${RegExp.escape(name)}(?![a-z>])`, 'gi')
    text = text.replace(word, '<name>')
  }
  text = text.trim()
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH).toWellFormed()}…` : text
}
