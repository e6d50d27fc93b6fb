import { ipcMain } from 'electron'
import { desktopRequests } from '../../shared/api/desktop.ts'
import { createApi } from '../api/api.ts'
import { dispatcher } from '../api/dispatch.ts'
import type { Engine } from '../session/engine.ts'
import type { Desktop } from './desktop.ts'
import { logError } from './diagnostics.ts'
import { desktopHandlers } from './handlers.ts'
import { PAGE_ORIGIN } from './page.ts'

/** Carries the page's requests to the desktop or to the engine, having checked who sends them. */
export function serve(desktop: Desktop, engine: Engine): void {
  const onFault = (error: unknown): void => void logError(error)
  const askDesktop = dispatcher(desktopRequests, desktopHandlers(desktop, engine), onFault)
  const askEngine = createApi(engine, onFault)
  ipcMain.handle('request', ({ senderFrame }, name: unknown, args: unknown) => {
    if (senderFrame?.origin !== PAGE_ORIGIN || senderFrame.parent)
      throw new Error('Untrusted sender')
    if (typeof name !== 'string') throw new Error('Unknown request')
    return Object.hasOwn(desktopRequests, name) ? askDesktop(name, args) : askEngine(name, args)
  })
}
