import { button } from '../support/chat.ts'
import { type JobStep, saveJob } from './job.ts'
import type { Session } from './session.ts'

export const alwaysButton = (app) => button(app.approval, /^(Always|始终允许)/)

/** The element of this role whose name is `name`, or else contains it. */
export async function find({ page }, { role, name, nth }) {
  const pattern = /^\/(.+)\/(i?)$/.exec(name ?? '')
  const exact = page.getByRole(role, {
    name: pattern ? new RegExp(pattern[1], pattern[2]) : name,
    exact: true,
  })
  const found = pattern || (await exact.count()) > 0 ? exact : page.getByRole(role, { name })
  return nth === undefined ? found : found.nth(Number(nth))
}

async function promptOf(session: Session) {
  if (!(await session.hasPrompt())) throw new Error('No prompt is open.')
  return session.app
}

/** All that a job can hold. */
const ACTIONS: Record<string, (session: Session, step) => unknown> = {
  reply: (session, { turn, to }) => session.reply(turn, to),
  send: ({ app }, { text }) => app.send(text),
  approve: async (session) => (await promptOf(session)).approve(),
  deny: async (session, { reason }) => (await promptOf(session)).deny(reason),
  async always(session) {
    const app = await promptOf(session)
    if ((await alwaysButton(app).count()) === 0) throw new Error('This prompt has no Always.')
    const dialog = await app.approval.elementHandle()
    await alwaysButton(app).click()
    await button(app.approval, /^(Save|保存)/).click()
    await dialog.waitForElementState('hidden')
  },
  click: async ({ app }, target) => (await find(app, target)).click(),
  type: async ({ app }, { text, ...target }) =>
    target.role ? (await find(app, target)).fill(text) : app.page.keyboard.type(text),
  async press({ app }, { keys }) {
    for (const key of keys) await app.page.keyboard.press(key)
  },
  menu: ({ app }, { id }) => app.menu(id),
  pick: ({ app }, { folder }) => app.willPick(folder),
  kill: ({ app }) => app.kill(),
  async restart(session) {
    await session.quit()
    await session.launch()
  },
}

/** Does the step and records it. */
export async function act(session: Session, step: JobStep): Promise<void> {
  if (!Object.hasOwn(ACTIONS, step.action)) throw new Error(`Unknown action "${step.action}".`)
  const isAnswer = !/^(reply|kill|restart)$/.test(step.action) && (await session.hasPrompt())
  await ACTIONS[step.action](session, step)
  session.steps.push({ ...step, to: undefined, onPrompt: isAnswer || undefined })
  saveJob(session.place.recording, session.steps, session.folder)
}
