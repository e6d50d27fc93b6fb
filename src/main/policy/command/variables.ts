import type { SimpleCommand } from './script.ts'

/** Switches for output and logging. No value of theirs names a program or a file. */
const HARMLESS =
  /^(CI|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|TERM|COLUMNS|LINES|TZ|LANG(UAGE)?|LC_[A-Z]+|DEBUG|VERBOSE|LOG_LEVEL|NODE_(ENV|NO_WARNINGS)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|IOENCODING|UTF8)|RUST_(BACKTRACE|LOG|TEST_THREADS)|CARGO_TERM_COLOR|CGO_ENABLED|GO(OS|ARCH)|RAILS_ENV|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE))$/
const NO_PROGRAM = /^((GIT_)?(PAGER=(cat)?|EDITOR=(true|:))|IFS=)$/
/** These change how the shell, the loader or git itself behaves, whatever is run next. */
const STEERS_EVERYTHING =
  /^(GIT_|LD_|DYLD_|BASH|PS\d|PROMPT_)|^(ENV|IFS|HOME|TMPDIR|CDPATH|SHELLOPTS|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT|S?RANDOM|SECONDS|OPTIND|HISTCMD|(OLD)?PWD)$|proxy/i

/** By convention no program reads such a variable. */
export const isLocalName = (name: string): boolean =>
  /^([a-z][a-z\d_]*|[A-Z])$/.test(name) && !/proxy|^p?npm_|^yarn_/.test(name)

/** The variables that a command sets which could change what runs, as `NAME=value`. */
export function weightySettings({ assigns, settings = [], words }: SimpleCommand): string[] {
  return assigns.flatMap((name, at) => {
    const setting = settings[at] ?? name
    const isForItself = words.length > 0
    const isHarmless =
      HARMLESS.test(name) || (isForItself ? NO_PROGRAM.test(setting) : isLocalName(name))
    return isHarmless ? [] : [setting]
  })
}

export const steersEverything = (setting: string): boolean =>
  STEERS_EVERYTHING.test(setting.split('=', 1)[0]!)
