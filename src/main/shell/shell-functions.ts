// Functions carry over as text that a command wrote, and could have forged. So a new command gets
// only a stub of each, and none of that text is run unless the command calls the function.
import type { Environment } from './environment.ts'

const MAX_FUNCTIONS = 1000
const NAME = /^[\w:.][\w:.+-]{0,99}$/
/** Our script's own, those that it needs, and the one that bash calls by itself. */
const RESERVED = new Set(
  `__save __define __alive __mark command_not_found_handle . : [ builtin cd command declare echo eval exec exit
  export hash printf pwd read return set source test trap unset`.split(/\s+/),
)
const KEYWORD =
  /^(case|coproc|do|done|elif|else|esac|fi|for|function|if|in|select|then|time|until|while)$/
const IN_STUB = '${__bodies['
const CONDA_SCRIPT = 'etc/profile.d/conda.sh'

/** Whether a function or an alias of this name carries over. */
export const isCarriedName = (name: string): boolean =>
  NAME.test(name) && !RESERVED.has(name) && !KEYWORD.test(name)

/** A body was printed with its aliases expanded, which must not happen to it again. */
const DEFINE = `__define() {
  builtin shopt -q expand_aliases || { builtin eval "$1"; return; };
  builtin shopt -u expand_aliases; builtin eval "$1"; builtin shopt -s expand_aliases; }`

export function stubsOf(functions: Environment, quote: (word: string) => string): string[] {
  const entries = Object.entries(functions)
  if (entries.length === 0) return []
  return [
    DEFINE.replace(/\n\s*/g, ' '),
    `__bodies=(${entries.map(([, body]) => quote(body)).join(' ')})`,
    ...entries.map(
      ([name], at) =>
        `function ${name} { unset -f ${name}; __define "${IN_STUB}${at}]}"; '${name}' "$@"; }`,
    ),
  ]
}

/** Reads what `declare -F` and then `declare -f` printed. A stub stands for the body that it was given. */
export function parseFunctions(text: string, given: Environment): Environment {
  const list = /^(?:declare -f\w* .+\n)*/.exec(text)?.[0] ?? ''
  const names = list.split('\n', MAX_FUNCTIONS).flatMap((line) => line.split(' ')[2] ?? [])
  const functions = new Map<string, string>()
  let start = list.length
  for (const [at, name] of names.entries()) {
    const next = names[at + 1]
    const end = next === undefined ? text.length : text.indexOf(`\n${next} () \n{`, start) + 1
    if (end === 0) break
    const printed = text.slice(start, end)
    const body = printed.includes(IN_STUB) && Object.hasOwn(given, name) ? given[name] : printed
    if (body && isCarriedName(name)) functions.set(name, body)
    start = end
  }
  return Object.fromEntries(functions)
}

/**
 * The functions that version managers put into a person's shell. A program inherits none, and
 * their shell may not be bash, so each is loaded the way that its manager tells bash to.
 */
export function managerFunctions(env: Environment, quote: (word: string) => string): Environment {
  const { NVM_DIR, CONDA_EXE, MAMBA_EXE, SDKMAN_DIR, PATH = '' } = env
  const mamba = MAMBA_EXE?.endsWith('micromamba') ? 'micromamba' : 'mamba'
  const byShims = ['pyenv', 'rbenv', 'nodenv', 'goenv', 'jenv'].map((name) => [
    name,
    PATH.includes(`${name}/shims`) && `eval "$(command ${name} init - --no-rehash bash)"`,
  ])
  const loaders = [
    ['nvm', NVM_DIR && `. ${quote(`${NVM_DIR}/nvm.sh`)} --no-use`],
    ['conda', CONDA_EXE && `. ${quote(CONDA_EXE.replace(/(conda)?bin\/conda$/, CONDA_SCRIPT))}`],
    [mamba, MAMBA_EXE && `eval "$(${quote(MAMBA_EXE)} shell hook --shell bash)"`],
    ['sdk', SDKMAN_DIR && `. ${quote(`${SDKMAN_DIR}/bin/sdkman-init.sh`)}`],
    ...byShims,
  ]
  return Object.fromEntries(loaders.filter(([, loader]) => loader)) as Environment
}
