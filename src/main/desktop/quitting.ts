import { once } from 'node:events'
import { app, type BrowserWindow, dialog } from 'electron'
import { phrase } from '../../shared/phrase.ts'
import { logError } from './diagnostics.ts'
import type { Translate } from './language.ts'

/** How long the page gets to hand over its drafts. */
const PAGE_CLOSES_MS = 2000

interface Quitting {
  window: BrowserWindow
  translate: Translate
  isBusy: () => boolean
  dispose: () => Promise<unknown>
}

async function confirmQuit({ window, translate }: Quitting): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message: translate(phrase('desktop:quit.question')),
    detail: translate(phrase('desktop:quit.detail')),
    buttons: [translate(phrase('desktop:quit.confirm')), translate(phrase('common:cancel'))],
    defaultId: 1,
    cancelId: 1,
    noLink: true,
  })
  return response === 0
}

async function closeWindow(window: BrowserWindow): Promise<void> {
  if (window.isDestroyed()) return
  const closed = once(window, 'closed', { signal: AbortSignal.timeout(PAGE_CLOSES_MS) })
  window.close()
  await closed.catch(() => window.destroy())
}

/** Every way out ends the turns and their processes first. Only a signal skips the question. */
export function guardQuitting(options: Quitting): void {
  const { window, isBusy, dispose } = options
  let stage: 'running' | 'asking' | 'closing' | 'done' = 'running'
  const isLeaving = () => stage === 'closing' || stage === 'done'

  async function quit() {
    if (isLeaving()) return
    stage = 'closing'
    await closeWindow(window)
    await dispose().catch(logError)
    stage = 'done'
    app.quit()
  }

  async function askToQuit() {
    if (stage !== 'running') return
    stage = 'asking'
    if (!isBusy() || (await confirmQuit(options))) await quit()
    else if (!isLeaving()) stage = 'running'
  }

  const holdBack = (event: Electron.Event) => {
    event.preventDefault()
    setImmediate(() => void askToQuit())
  }
  app.on('before-quit', (event) => stage !== 'done' && holdBack(event))
  app.on('window-all-closed', () => void quit())
  window.on('close', (event) => {
    if (isLeaving()) return
    if (process.platform !== 'darwin') return holdBack(event)
    // On macOS an app outlives its window, and so do its turns.
    event.preventDefault()
    app.hide()
  })
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void quit())
}
