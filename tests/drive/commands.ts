import { join, resolve } from 'node:path'
import { act, find } from './actions.ts'
import { loadJob, saveJob } from './job.ts'
import { replay } from './replay.ts'
import type { Session } from './session.ts'

const CHAT_LINES = 12

/** Whose move it is, and what they see. */
async function report(session: Session, { wait = 20 }) {
  const state = await session.settle(Number(wait))
  const lines = [
    ...session.model.faults.splice(0).map((fault) => `== A provider would reject this: ${fault}`),
    ...session.pageErrors.splice(0).map((error) => `== Error in the page: ${error}`),
  ]
  for (const { number, request } of session.waiting) {
    lines.push(`== Request ${number} waits for a reply`, session.printer.print(request.body))
  }
  if (state === 'prompt') {
    lines.push(`== Prompt ${session.prompts.length}`, await session.app.approval.ariaSnapshot())
  }
  if (state === 'idle') {
    const chat = (await session.app.chat.allInnerTexts()).join('\n').split('\n').filter(Boolean)
    lines.push('== No turn is running', ...chat.slice(-CHAT_LINES))
  }
  if (state !== 'closed') {
    for (const dialog of await session.app.dialog.all()) {
      lines.push('== A dialog is open', await dialog.ariaSnapshot())
    }
  }
  if (state === 'working') lines.push('== Still working. Use: wait')
  if (state === 'closed') lines.push('== The app is not running. Use: restart')
  return lines.join('\n')
}

function required(word, what) {
  if (!word) throw new Error(`Missing: ${what}. See: help`)
  return word
}

function turnFrom(json) {
  const value = JSON.parse(json)
  const turn = Array.isArray(value) || value.name ? { calls: [value].flat() } : value
  for (const call of turn.calls ?? []) required(call.name, 'the "name" of a call')
  return turn
}

const callsFrom = ([name, json, ...rest]) => [
  { name: required(name, 'a tool'), input: JSON.parse(required(json, `the JSON for ${name}`)) },
  ...(rest.length > 0 ? callsFrom(rest) : []),
]

const replyWith = (turn, { to }) => ({ action: 'reply', turn, to })

/** The commands that are a step of the job. */
const STEPS = {
  reply: ([text], options) => replyWith(options.json ? turnFrom(text) : { text }, options),
  call: (words, options) => replyWith({ text: options.text, calls: callsFrom(words) }, options),
  bash: ([command], options) => STEPS.call(['bash', JSON.stringify({ command })], options),
  send: (words) => ({ text: words.join(' ') }),
  approve: () => ({}),
  deny: (words) => ({ reason: words.join(' ') }),
  always: () => ({}),
  click: ([role, name], { nth }) => ({ role: required(role, 'a role'), name, nth }),
  type: ([text = '', role, name], { nth }) => ({ text, role, name, nth }),
  press: (keys) => ({ keys }),
  menu: ([id]) => ({ id: required(id, 'an id from src/shared/commands.ts') }),
  pick: ([folder], { cwd }) => ({ folder: resolve(cwd, required(folder, 'a folder')) }),
  kill: () => ({}),
  restart: () => ({}),
}

/** Asks the engine as the window does. */
async function ask({ page }, name, args?) {
  const settled = await page.evaluate((sent) => window.countersign.request(...sent), [name, args])
  if ('problem' in settled) throw new Error(JSON.stringify(settled.problem))
  return settled.value
}

async function screenshot({ app, place }: Session, [file], { cwd, lang, theme }) {
  const path = file ? resolve(cwd, file) : join(place.folder, `${Date.now()}.png`)
  const { language } = (await ask(app, 'desktop:start')).state.preferences
  try {
    if (lang) {
      await ask(app, 'desktop:prefer', { language: lang })
      await app.page.locator(`html[lang="${lang}"]`).waitFor()
    }
    await app.page.emulateMedia({ colorScheme: theme })
    await app.page.screenshot({ path, animations: 'disabled' })
  } finally {
    await app.page.emulateMedia({ colorScheme: null })
    if (lang) await ask(app, 'desktop:prefer', { language })
  }
  return path
}

const OTHERS: Record<string, (session: Session, words: string[], options) => unknown> = {
  async describe(session, _, options) {
    const { folder, home, dataDir, place } = session
    const paths = `Folder: ${folder}\nHome: ${home}\nData: ${dataDir}\nLog: ${place.log}`
    return `${paths}\n${await report(session, options)}`
  },
  wait: (session, _, options) => report(session, options),
  request({ waiting, model, printer }, _, { whole, json, to }) {
    const request = to ? model.requests[to - 1] : (waiting[0]?.request ?? model.requests.at(-1))
    if (!request) throw new Error('There is no such request.')
    return json ? request.raw : printer.print(request.body, whole)
  },
  outline: async ({ app }, [role, name], { nth }) =>
    (role ? await find(app, { role, name, nth }) : app.page.locator('body')).ariaSnapshot(),
  axe: async ({ app }) => (await app.violations()).join('\n') || 'No faults.',
  async resize({ app }, [width, height]) {
    await app.resize(Number(width), Number(required(height, 'a width and a height')))
    return 'Resized.'
  },
  screenshot,
  save({ steps, folder }, [file], { cwd }) {
    saveJob(resolve(cwd, required(file, 'a file')), steps, folder)
    return `Saved ${steps.length} steps.`
  },
  async replay(session, [file], options) {
    const steps = loadJob(resolve(options.cwd, required(file, 'a file')), session.folder)
    const summary = await replay(session, steps, options.answers ?? 'recorded')
    return `${summary}\n${await report(session, options)}`
  },
}

export async function runCommand(session: Session, { command, words, options, cwd }) {
  const given = { ...options, cwd }
  if (Object.hasOwn(OTHERS, command)) return OTHERS[command](session, words, given)
  if (!Object.hasOwn(STEPS, command)) throw new Error(`Unknown command "${command}". See: help`)
  await act(session, { action: command, ...STEPS[command](words, given) })
  return report(session, options)
}
