// The aliases, options, umask and directory stack that carry over from one command to the next. A
// command may have forged what it printed of them, so that is parsed and never run.
import type { Environment } from './environment.ts'
import { isCarriedName } from './shell-functions.ts'

export interface ShellSettings {
  aliases?: Environment
  /** Those that are on, of the ones that carry over. All of them are off in a new shell. */
  options?: string[]
  umask?: string
  /** Below the current directory, the newest first. */
  directories?: string[]
}

const OF_SET = ['allexport', 'noclobber', 'noglob', 'nounset', 'physical', 'pipefail']
const OF_SHOPT = `dotglob extglob failglob globstar inherit_errexit lastpipe nocaseglob nocasematch
  nullglob xpg_echo`.split(/\s+/)
const MAX_ENTRIES = 1000
/** A mask that takes none of the owner's rights, without which no later command could work. */
const UMASK = /^0?0[0-7]{2}$/m
const ALIAS = /^alias (\S+?)=((?:'[^']*'|\\')+)$/gm

/** Whether a command line's own words could change any of them. */
export const NAMES_A_SETTING = /\b(alias|set|shopt|umask|pushd)\b/

/** Four parts, each of which ends in a NUL. */
export const PRINT_SETTINGS = `builtin umask; builtin printf '\\0%s:' "$SHELLOPTS"; builtin shopt -s;
  builtin printf '\\0'; builtin dirs -l -p; builtin printf '\\0'; builtin alias -p; builtin printf '\\0';`

/** Reads what PRINT_SETTINGS printed. Undefined if it is cut off. */
export function parseSettings(text: string, given: ShellSettings = {}): ShellSettings | undefined {
  const [mask = '', flags = '', stack = '', listing = '', rest] = text.split('\0')
  if (rest === undefined) return undefined
  const on = new Set(flags.split(/[:\s]+/))
  // `set -euo pipefail` heads a script, and is meant for that one command.
  const ofSet = on.has('errexit') ? new Set(given.options) : on
  const folders = stack.split('\n').slice(1, -1).slice(0, MAX_ENTRIES)
  const aliases = Array.from(listing.matchAll(ALIAS), ([, name = '', quoted = '']) => [
    name,
    quoted.replace(/'([^']*)'|\\'/g, (_, plain?: string) => plain ?? "'"),
  ]).filter(([name = '']) => isCarriedName(name))
  return {
    aliases: Object.fromEntries(aliases.slice(0, MAX_ENTRIES)) as Environment,
    options: [
      ...OF_SET.filter((name) => ofSet.has(name)),
      ...OF_SHOPT.filter((name) => on.has(name)),
    ],
    umask: UMASK.exec(mask)?.[0] ?? given.umask,
    directories: folders,
  }
}

/** The lines that give a new command these settings. */
export function settingsSetup(settings: ShellSettings, quote: (word: string) => string): string[] {
  const { aliases = {}, options = [], umask, directories = [] } = settings
  const defined = Object.entries(aliases).map(([name, text]) => quote(`${name}=${text}`))
  return [
    ...(umask ? [`builtin umask ${quote(umask)}`] : []),
    ...directories.toReversed().map((path) => `builtin pushd -n -- ${quote(path)} >/dev/null`),
    ...options.map((name) => `builtin shopt -s${OF_SET.includes(name) ? 'o' : ''} ${quote(name)}`),
    ...(defined.length > 0
      ? ['builtin shopt -s expand_aliases', `builtin alias ${defined.join(' ')}`]
      : []),
  ]
}
