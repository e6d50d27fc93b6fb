import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { group, policyFor, prefix, rule } from './support.ts'

const SEED = Number(process.env.SEED ?? 20_270_102)
const RUNS = Number(process.env.RUNS ?? 6000)

/** Each form that rules see through. `@` is a place for more text. */
const FORMS = [
  'okay@ 2>&1@ | tail -5@',
  'okay@ >/dev/null @ 2>&1@',
  'cd .@ && CI=1@ okay@',
  '(okay@; echo "exit $?@")@',
  '{ okay@; }@',
  `okay "$(cat <<'E'@\n@a@\nE@\n)@"@`,
  'okay "$(cat <<E\n@a@\nE\n@)"@',
  "okay <<'E'@\n@a@\nE@\n@",
  'okay <<E@\n@a@\nE@',
  'okay <<-E\n\t@a@\n\tE@',
  "okay @<<'E' 2>&1@ | tail@\n@a@\nE@",
  "okay <<'E'@ && okay@\na@\nE\n@okay",
  'okay <<< @a@',
  'for a in b@; do echo "$a@"@; done@',
  'if [ -f a@ ]; then okay@; fi@',
  'echo $(okay@)@ "${a:-b@}"@',
  "echo '@'@ `okay@`",
  'case a in a@) okay@;; esac',
  'a=b@; echo $a@',
]
const SIGNS = ' \t\n\r;&|\'"\\#$`(){}<>=-!Ea1'.split('')
const PHRASES = [
  [' other', ';other', '\nother', '\nother\n', '$(other)', '`other`', '<(other)', '|other'],
  ['>p', ' >p', '>&p', '\nE\n', '\n E\n', '\nE)', '\nEa\n', '\\\n', ' <<E', " <<'E'", ' #'],
  ["'\n", '\n"', '\n)"', "\n#'", '${a:-', '\\$(other)', '\\\\'],
].flat()
const filling = fc.oneof(
  { weight: 2, arbitrary: fc.constant('') },
  fc.array(fc.constantFrom(...SIGNS, ...PHRASES), { maxLength: 3 }).map((all) => all.join('')),
)
const line = fc
  .tuple(fc.constantFrom(...FORMS), fc.array(filling, { minLength: 6, maxLength: 6 }))
  .map(([form, fillings]) => {
    let at = 0
    return form.replaceAll('@', () => fillings[at++])
  })

// With no PATH, these lines can run only the functions here. Anything else is reported.
const SCRIPT = `PATH=/nowhere; exec 9>&1
okay() { :; }; tail() { :; }; cat() { :; }
command_not_found_handle() { printf 'ran %s' "$1" >&9; }
while IFS= read -r -d '' line; do
  (eval "$line"; wait) </dev/null >/dev/null 2>&1
  for file in *; do [ -e "$file" ] && printf 'wrote %s' "$file" >&9 && exit; done
  printf '\\0' >&9
done`

test(
  'in every form that rules see through, bash runs and writes nothing that they do not allow',
  { ...needs('gnuTools'), timeout: RUNS * 10 },
  async () => {
    const { command, root } = policyFor()
    const rules = [rule('allow', prefix('okay')), rule('allow', group('reading'))]
    const isAllowed = async (text) => (await command(text, { rules })).action === 'allow'
    for (const form of FORMS) expect(await isAllowed(form.replaceAll('@', '')), form).toBe(true)

    const allowed = []
    for (const text of new Set(fc.sample(line, { seed: SEED, numRuns: RUNS }))) {
      if (await isAllowed(text)) allowed.push(text)
    }
    const input = allowed.map((text) => `${text}\0`).join('')
    const { stdout } = spawnSync('bash', ['--norc', '-c', SCRIPT], { input, cwd: root })
    const reports = String(stdout).split('\0')
    expect(reports.flatMap((report, at) => (report ? [[allowed[at], report]] : []))).toEqual([])
    expect(reports.length).toBeGreaterThan(500)
    expect(readdirSync(root)).toEqual([])
  },
)
