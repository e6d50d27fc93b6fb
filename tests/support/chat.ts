import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from './app.ts'

export const button = (scope, name) => scope.getByRole('button', { name })

export const expectAccessible = async (app) => expect(await app.violations()).toEqual([])

/** Sends a message and waits for the end of the turn, whose last words are `reply`. */
export async function converse(app, model, message, reply) {
  model.willSay(reply)
  await app.send(message)
  await expect(app.chat).toContainText(reply)
  await app.idle()
}

/** Holds back the model's next turn until the returned function is called. */
export function holdTurn(model, turn) {
  let release
  const held = new Promise((resolve) => (release = resolve))
  model.will(() => held)
  return () => release(turn)
}

/** Begins a word with an input method in the focused field. */
export async function compose(app, text) {
  const devtools = await app.page.context().newCDPSession(app.page)
  const caret = { selectionStart: text.length, selectionEnd: text.length }
  await devtools.send('Input.imeSetComposition', { text, ...caret })
  return {
    /** A key that the input method takes for itself. */
    press: (key, code = key) =>
      devtools.send('Input.dispatchKeyEvent', {
        type: 'rawKeyDown',
        key,
        code,
        windowsVirtualKeyCode: 229,
      }),
    commit: (word) => devtools.send('Input.insertText', { text: word }),
  }
}

/** Adds to the log of the only saved conversation, while the app is closed. */
export function extendLog(dataDir, eventsAfter) {
  const [id] = readdirSync(join(dataDir, 'conversations'))
  const path = join(dataDir, 'conversations', id, 'log.jsonl')
  const last = JSON.parse(readFileSync(path, 'utf8').trimEnd().split('\n').at(-1))
  const lines = eventsAfter(last).map((event, index) => {
    const parent = last.seq + index
    return `${JSON.stringify({ ...event, v: last.v, seq: parent + 1, parent, at: last.at })}\n`
  })
  appendFileSync(path, lines.join(''))
}
