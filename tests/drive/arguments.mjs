import { parseArgs } from 'node:util'

export const USAGE = `npm run -s drive -- COMMAND [--session NAME] [--wait SECONDS]
(node tests/drive/cli.mjs is the same, and quicker.)

Commands print what happened next: a request, a prompt, or the end of the turn. After --wait
seconds (20) they say that the app is still working. An argument "-" is read from stdin.

The session
  start FOLDER [--mode ask|plan|auto] [--dialect messages|chat|none] [--home DIR] [--data DIR]
        [--env NAME=VALUE]... [--lang en|zh-CN] [--idle MINUTES] [--no-build]
  wait                       what is going on now
  kill | restart | stop      SIGKILL the app | start it again | end the session

The model
  request [--whole|--json]   the request: what is new | all of it | its raw body
  reply TEXT                 answer with words
  reply                      answer with JSON on stdin: {"text": "", "calls": [{"name": "", "input": {}}]},
                             a list of calls, or any other Turn of tests/support/scripted-model.ts
  call NAME JSON [NAME JSON]... [--text TEXT]
  bash COMMAND [--text TEXT] a call of bash, without the JSON
                             (--to N picks one of several waiting requests)
The person
  send TEXT
  approve | deny [REASON] | always       always presses Always, then Save
  click ROLE [NAME] [--nth N]            NAME is a part of the name, or /a regex/
  type TEXT [ROLE [NAME]]                fills that field, or types where the focus is
  press KEY...                           Enter, Escape, Control+k
  menu ID | pick FOLDER                  a native menu item | the folder picker's next answer
  outline [ROLE [NAME]]                  the accessibility tree
  axe                                    accessibility faults, in both themes
  resize WIDTH HEIGHT
  screenshot [FILE] [--lang en|zh-CN] [--theme light|dark]

The job
  save FILE                  the messages, replies and answers so far
  replay FILE [--answers recorded|approve|always]
                             plays a job to its end in this session's folder, and counts prompts`

const STRINGS = 'session wait mode dialect home data lang idle text to nth theme answers'.split(' ')
const FLAGS = ['no-build', 'whole', 'json', 'help']

export function readArguments(args) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...Object.fromEntries(STRINGS.map((name) => [name, { type: 'string' }])),
      ...Object.fromEntries(FLAGS.map((name) => [name, { type: 'boolean' }])),
      env: { type: 'string', multiple: true },
    },
  })
  const choices = {
    mode: ['ask', 'plan', 'auto'],
    dialect: ['messages', 'chat', 'none'],
    lang: ['en', 'zh-CN'],
    theme: ['light', 'dark'],
    answers: ['recorded', 'approve', 'always'],
  }
  for (const [name, allowed] of Object.entries(choices)) {
    if (name in values && !allowed.includes(values[name])) {
      throw new Error(`--${name} is one of ${allowed.join(', ')}.`)
    }
  }
  for (const name of ['wait', 'idle', 'to', 'nth']) {
    if (name in values && !(Number(values[name]) >= 0)) throw new Error(`--${name} is a number.`)
  }
  const [command, ...words] = positionals
  return { command, words, options: { session: 'main', ...values } }
}
