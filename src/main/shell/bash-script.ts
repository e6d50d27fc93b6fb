// Everything here must work in bash 3.2, which macOS ships.
import { CLOSE_INHERITED, quoteForBash } from '../files/bash-words.ts'
import type { Environment } from './environment.ts'
import { parseFunctions, stubsOf } from './shell-functions.ts'
import { NAMES_A_SETTING, parseSettings, PRINT_SETTINGS, settingsSetup } from './shell-settings.ts'
import { changesBetween, type Completion, type Job, type Variables } from './shell.ts'

export { CLOSE_INHERITED, quoteForBash }

/** Writes over the file without truncating it, which would make some file systems flush. */
const SAVE_STATE = `__save() {
  set -- "$?"; [ -z "\${__watched-}" ] || builtin unset -f "\${__watched[@]}";
  { builtin pwd \${__pwd:--P} || builtin echo; builtin printf '\\0'; builtin export -p; builtin printf '\\0\\n';
    [ -z "\${__all-}" ] || { IFS=$'\\n'; __plain=($(builtin compgen -v -X '__*')); };
    [ -z "\${__plain-}" ] || builtin declare -p "\${__plain[@]}"; builtin printf '\\0';
    builtin declare -F; builtin declare -f; builtin printf '\\0';
    [ -z "\${__settings-}" ] || { ${PRINT_SETTINGS} }; } 1<>"$__folder/state";
  __unsaved=; builtin return "$1";
};`

const READ_JOB = `{ IFS= read -r -d '' __setup; IFS= read -r -d '' __command; } <"$__folder/job";`

/**
 * Saves the state when a command calls `exit`. RUN_JOB saves it too, in case the command replaced
 * this trap. The trap must not fail: under `set -e` that would replace the command's status.
 */
const SAVE_AT_EXIT = `trap '{ [ -z "\${__unsaved-}" ] || __save || :; } 2>/dev/null' EXIT;`

const RUN_JOB = `eval "$__setup"; __unsaved=1;
  eval "$__command";
  { __save && builtin exit 0 || builtin exit; } 2>/dev/null;`

/** Ends the job's process group. On macOS nothing else finds a process that cleared its environment. */
const END_JOB_ON_SIGNAL = `trap '[ -z "$__job" ] || { kill -- "-$__job"; sleep 0.2; kill -9 -- "-$__job"; }; exit' HUP TERM;`

/** Toggling job control makes the fork forget its own process group, which `kill %1` would signal. */
const LEAVE_JOB_CONTROL = 'set +m; set -m; set +m;'

/** On one line, so that the line numbers in bash's errors are the command's own. */
const oneLine = (script: string) => script.replace(/\n\s*/g, ' ')

export const MARKER_START = '\x1b]7770;'
/** Sent in each marker. If it arrives altered, a command has changed the terminal's output settings. */
export const PROBE = 'a\n'

/**
 * The long-lived shell. It runs each job in a fork, so that no command can change it. It first
 * reads a secret from the FIFO, and starts a job each time that secret arrives again. To find
 * leftover processes it checks the whole PID namespace if `isInit`, else the job's process group.
 */
export const supervisorScript = (isInit: boolean): string =>
  oneLine(`${CLOSE_INHERITED}
  __folder=$1; shift;
  stty -opost -echo -isig -ixon <&1 && exec 3<"$__folder/trigger" </dev/null 2>/dev/null || exit;
  ${SAVE_STATE}
  __alive() { kill -0 -- ${isInit ? '-1' : '"-$__job"'}; };
  __mark() { printf '\\033]7770;%s;%s;%s;a\\n\\007' "$__secret" "$1" "$2"; };
  read -r __secret <&3; __mark 0 0;
  ${isInit ? '' : END_JOB_ON_SIGNAL}
  set -m;
  while :; do
    while read -r __line <&3 || exit; [ "$__line" != "$__secret" ]; do :; done;
    ( ${LEAVE_JOB_CONTROL} trap '' TTIN TTOU; ${SAVE_AT_EXIT}
      exec 3<&-; unset __secret __line; ${READ_JOB} ${RUN_JOB} ) </dev/null >/dev/stdout 2>&1 &
    __job=$!; wait "$__job"; __status=$?;
    if __alive && sleep 0.05 && __alive; then
      __mark "$__status" 1;
      while __alive; do sleep 1 & wait "$!"; done;
      exit;
    fi;
    __job=; __mark "$__status" 0;
  done`)

/** Names the job's folder. As an argument, Git Bash would take the quote out of `O'Brien`. */
export const FOLDER_VARIABLE = 'COUNTERSIGN_JOB'

/** One job in a bash of its own. It does not fork for that, which is slow on Windows. */
export const oneOffScript = (isGitBash: boolean): string =>
  oneLine(`__folder=$${FOLDER_VARIABLE}; unset ${FOLDER_VARIABLE}; ${isGitBash ? '__pwd=-W;' : ''}
  ${SAVE_STATE} ${READ_JOB}
  exec 2>&1; eval "$__setup"; export -p >"$__folder/before"; __setup=; ${SAVE_AT_EXIT} ${RUN_JOB}`)

const ASSIGNMENT = /(?<![\w$-])[A-Za-z_]\w{0,63}(?=\+?=)/g
const MAX_PLAIN = 200
const RUNS_OTHER_CODE = /(^|[;&|({\n]|\b(then|else|do))[ \t]{0,20}(source|\\?\.|eval)\s/

const runsOtherCode = (command: string, { functions, settings }: Job): boolean =>
  RUNS_OTHER_CODE.test(command) ||
  Object.keys({ ...functions, ...settings?.aliases }).some((name) => command.includes(name))

/** Most commands neither have nor make any, and need not print them. */
function savesSettings(job: Job): boolean {
  const { command, settings } = job
  if (!settings || typeof command !== 'string') return false
  const hasSome = Object.keys(settings).length > 0
  return hasSome || NAMES_A_SETTING.test(command) || runsOtherCode(command, job)
}

/** Sets the unexported variables, and names those to save. Listing them all would cost every command. */
function plainSetup(job: Job): string[] {
  const { command, plain } = job
  if (!plain || typeof command !== 'string') return []
  const names = new Set([...Object.keys(plain), ...(command.match(ASSIGNMENT) ?? [])])
  return [
    ...Object.entries(plain).map(([name, value]) => `${name}=${quoteForBash(value)}`),
    runsOtherCode(command, job)
      ? '__all=1'
      : `__plain=(${[...names].slice(0, MAX_PLAIN).join(' ')})`,
  ]
}

/** The job file. The command runs only in the very directory that was approved. */
export function bashJob(job: Job): Buffer {
  const { command, cwd, variables, programs = {} } = job
  const folder = quoteForBash(cwd)
  const isThere = process.platform === 'win32' ? 'true' : `[ "$PWD" = ${folder} ]`
  const setup = [
    `cd -P -- ${folder} 2>/dev/null && ${isThere} || { echo "Not run: cannot enter "${folder}; exit 125; }`,
    ...Object.entries(variables).map(([name, value]) =>
      value === null ? `unset ${name}` : `export ${name}=${quoteForBash(value)}`,
    ),
    ...plainSetup(job),
    ...Object.entries(programs).map(
      ([name, path]) => `hash -p ${quoteForBash(path)} -- ${quoteForBash(name)}`,
    ),
    ...stubsOf(job.functions ?? {}, quoteForBash),
    ...(job.watchSetup ?? []),
    ...(savesSettings(job) ? ['__settings=1', ...settingsSetup(job.settings!, quoteForBash)] : []),
  ]
  const line =
    typeof command === 'string' ? command : `exec -- ${command.map(quoteForBash).join(' ')}`
  return Buffer.from(`${setup.join('; ')}\0${line}\0`)
}

const DECLARATION =
  /^(declare -[\w-]+|export) (\w+)=(?:"((?:[^"\\]|\\[^])*)"|\$'((?:[^'\\]|\\[^])*)')$/gm
const ESCAPES: Environment = {
  a: '\x07',
  b: '\b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
}

const unescapeAnsiC = (text: string) =>
  text.replace(/\\(?:([0-7]{3})|([^]))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
  )

interface Declared {
  exported: Environment
  plain: Environment
}

/** Reads what `declare -p` printed. A command may have forged it, so it is parsed and never run. */
export function parseDeclarations(bytes: Buffer): Declared {
  const declared: Declared = { exported: {}, plain: {} }
  const lines = bytes.toString('latin1').matchAll(DECLARATION)
  for (const [, how = '', name = '', quoted, ansiC = ''] of lines) {
    const variables = how.includes('x') ? declared.exported : declared.plain
    const value = quoted?.replace(/\\([\\"$`])/g, '$1') ?? unescapeAnsiC(ansiC)
    if (!value.includes('\0')) variables[name] = Buffer.from(value, 'latin1').toString()
  }
  return declared
}

/** Reads the state file, which is empty or cut off if the command did not get to write it. */
export function readState(bytes: Buffer, before: Variables, job: Job): Completion['state'] {
  const first = bytes.indexOf(0)
  const second = bytes.indexOf(0, first + 1)
  if (first < 1 || second < 0) return undefined
  // Unexported variables and functions come last, so that a huge one costs only them.
  const third = bytes.indexOf(0, second + 1)
  const fourth = third < 0 ? -1 : bytes.indexOf(0, third + 1)
  const { exported, plain } = parseDeclarations(bytes.subarray(first + 1, Math.max(second, third)))
  const printed = fourth < 0 ? undefined : bytes.toString('utf8', third + 1, fourth)
  return {
    cwd: bytes.toString('utf8', 0, first - 1),
    changes: changesBetween(before, exported),
    plain,
    functions: printed === undefined ? undefined : parseFunctions(printed, job.functions ?? {}),
    settings:
      fourth >= 0 && savesSettings(job)
        ? parseSettings(bytes.toString('utf8', fourth + 1), job.settings)
        : undefined,
  }
}
