// The page is drawn off the screen, and the pane shows its picture. So it works the same whether or
// not anyone looks, and it can neither cover a question nor take the keyboard from one.
import { EventEmitter, once } from 'node:events'
import { BrowserWindow, type NativeImage, type WebContents } from 'electron'
import { isFilesUrl } from '../../shared/browser.ts'
import type { OpenPageWindow, PageWindow, PageWindowOptions } from '../tools/browser/page-window.ts'
import { createBrowsingSession, discardSession } from './browser-session.ts'
import { logError } from './diagnostics.ts'

const FRAME_WAIT_MS = 1000
const FRAMES_A_SECOND = 30

function confine(contents: WebContents, options: PageWindowOptions): void {
  const mayGo = (url: string) =>
    /^https?:/.test(url) && (!isFilesUrl(url) || isFilesUrl(contents.getURL()))
  const refuse = (url: string) =>
    options.onRefusal(`The page tried to open ${url}, which it may not.`)
  const check = (event: Electron.Event & { url: string; isMainFrame: boolean }) => {
    if (mayGo(event.url) || (!event.isMainFrame && /^(about|data|blob):/.test(event.url))) return
    event.preventDefault()
    refuse(event.url)
  }
  contents.on('will-frame-navigate', check).on('will-redirect', check)
  // There is one page, so what would open beside it takes its place.
  contents.setWindowOpenHandler(({ url }) => {
    if (mayGo(url)) contents.loadURL(url).catch(() => {})
    else refuse(url)
    return { action: 'deny' }
  })
  contents.on('will-prevent-unload', (event) => event.preventDefault())
  contents.on('content-bounds-updated', (event) => event.preventDefault())
  contents.setAudioMuted(true)
}

function framesOf(contents: WebContents): PageWindow['frame'] {
  const paints = new EventEmitter()
  let latest: { serial: number; image: NativeImage } | undefined
  contents.setFrameRate(FRAMES_A_SECOND)
  contents.on('paint', (_event, _dirty, image) => {
    if (image.isEmpty()) return
    latest = { serial: performance.now(), image }
    paints.emit('paint')
  })
  return async (after) => {
    const fresh = () => (latest && latest.serial > after ? latest : undefined)
    if (!fresh())
      await once(paints, 'paint', { signal: AbortSignal.timeout(FRAME_WAIT_MS) }).catch(() => {})
    const frame = fresh()
    return frame ? { serial: frame.serial, jpeg: frame.image.toJPEG(85).toString('base64') } : null
  }
}

export const openPageWindow: OpenPageWindow = async (options) => {
  const session = await createBrowsingSession(options)
  const window = new BrowserWindow({
    ...options.size,
    show: false,
    frame: false,
    skipTaskbar: true,
    enableLargerThanScreen: true,
    backgroundColor: '#ffffff',
    webPreferences: {
      session,
      offscreen: true,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
      disableDialogs: true,
      backgroundThrottling: false,
    },
  })
  const contents = window.webContents
  confine(contents, options)
  const frame = framesOf(contents)
  await contents.loadURL('about:blank')
  contents.debugger.attach()
  contents.debugger.on('message', (_, method, params) => options.onEvent(method, params))
  const changed = () => options.onChange()
  contents
    .on('did-start-loading', changed)
    .on('did-stop-loading', changed)
    .on('page-title-updated', changed)
  contents.on('did-navigate', changed).on('did-navigate-in-page', changed)
  // Destroying the window from within its own event would crash the app.
  const gone = () => void setImmediate(() => options.onCrash())
  contents.on('render-process-gone', gone).on('destroyed', gone)

  return {
    get state() {
      if (contents.isDestroyed()) return { url: '', title: '', isLoading: false, canGoBack: false }
      return {
        url: contents.getURL(),
        title: contents.getTitle(),
        isLoading: contents.isLoading(),
        // The first entry is the blank page.
        canGoBack: contents.navigationHistory.getActiveIndex() > 1,
      }
    },
    send: async (method, params) => contents.debugger.sendCommand(method, params),
    stop: () => contents.stop(),
    goBack: () => contents.navigationHistory.goBack(),
    resize: ({ width, height }) => window.setContentSize(width, height),
    point: ({ isPressed, ...input }) =>
      contents.sendInputEvent({
        ...input,
        ...(input.type !== 'mouseMove' || isPressed ? { button: 'left' } : {}),
        modifiers: isPressed ? ['leftbuttondown'] : [],
      }),
    frame,
    close() {
      if (!window.isDestroyed()) window.destroy()
      discardSession(session).catch(logError)
    },
  }
}
