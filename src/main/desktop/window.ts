import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme, screen } from 'electron'
import icon from '../../../build/icon.png?asset'
import { logError, logEvent } from './diagnostics.ts'
import { createPageSession, PAGE_ORIGIN } from './page.ts'
import type { Placement, Settings } from './settings.ts'

const SMALLEST = { minWidth: 720, minHeight: 480 }
const USUAL = { width: 1320, height: 860 }
/** `--bg` of theme.css, so that the window does not flash before the page paints. */
const BACKGROUND = { light: '#fbf9f5', dark: '#1c1b19' }
const PLACEMENT_SETTLES_MS = 500
/** A page that crashes again within this time is reloaded only when the time is up. */
const RELOAD_GAP_MS = 3000

/** The remembered place, moved and shrunk onto a display that is there today. */
function boundsFor(placement: Placement | undefined) {
  const { workArea } = placement ? screen.getDisplayMatching(placement) : screen.getPrimaryDisplay()
  const width = Math.min((placement ?? USUAL).width, workArea.width)
  const height = Math.min((placement ?? USUAL).height, workArea.height)
  if (!placement) return { width, height }
  const x = Math.max(workArea.x, Math.min(placement.x, workArea.x + workArea.width - width))
  const y = Math.max(workArea.y, Math.min(placement.y, workArea.y + workArea.height - height))
  return { x, y, width, height }
}

function rememberPlacement(window: BrowserWindow, settings: Settings): void {
  let timer: NodeJS.Timeout | undefined
  const save = () => {
    clearTimeout(timer)
    if (window.isDestroyed()) return
    settings.update({
      placement: { ...window.getNormalBounds(), isMaximized: window.isMaximized() },
    })
  }
  const saveSoon = () => {
    clearTimeout(timer)
    timer = setTimeout(save, PLACEMENT_SETTLES_MS)
  }
  window.on('resize', saveSoon).on('move', saveSoon).on('close', save)
}

/** Turns live in the main process, so a reloaded page only has to catch up. */
function reloadAfterCrash(window: BrowserWindow): void {
  let reloadedAt = 0
  window.webContents.on('render-process-gone', (_, { reason }) => {
    if (reason === 'clean-exit') return
    void logEvent(`The page ended: ${reason}`)
    const reload = () => {
      reloadedAt = Date.now()
      if (!window.isDestroyed()) window.webContents.reload()
    }
    setTimeout(reload, Math.max(0, reloadedAt + RELOAD_GAP_MS - Date.now()))
  })
}

export function createWindow(settings: Settings): BrowserWindow {
  const { placement } = settings.value
  const out = join(app.getAppPath(), 'out')
  const window = new BrowserWindow({
    ...boundsFor(placement),
    ...SMALLEST,
    ...(process.platform === 'linux' && { icon }),
    title: app.name,
    backgroundColor: nativeTheme.shouldUseDarkColors ? BACKGROUND.dark : BACKGROUND.light,
    webPreferences: {
      preload: join(out, 'preload', 'index.cjs'),
      session: createPageSession(join(out, 'renderer')),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  })
  if (placement?.isMaximized) window.maximize()
  rememberPlacement(window, settings)
  reloadAfterCrash(window)
  window.webContents.on('did-navigate', () =>
    window.webContents.setZoomFactor(settings.preferences.zoom),
  )
  window.loadURL(`${PAGE_ORIGIN}/`).catch(logError)
  return window
}

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
}
