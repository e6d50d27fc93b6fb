import { randomUUID } from 'node:crypto'
import { net, type Session, session } from 'electron'
import {
  LOGIN_HOST,
  type PageProxy,
  type PageRequest,
  type PageWindowOptions,
} from '../tools/browser/page-window.ts'
import { browsingSessions } from './page.ts'

/** These go through the proxy, or reach nothing. */
const HARMLESS = /^(https?|wss?|data|blob|about):/

/** Chromium then sends the login with every request, also where it could not ask for one. */
function logIn(browsing: Session, { username, password }: PageProxy): Promise<void> {
  return new Promise((resolve, reject) => {
    const request = net.request({ url: `http://${LOGIN_HOST}/`, session: browsing })
    request.on('login', (_, answer) => answer(username, password))
    request.on('response', (response) => response.on('data', () => {}).on('end', resolve))
    request.on('error', reject).end()
  })
}

/** The DevTools protocol would miss those of workers, and those just after a change of process. */
function watchRequests({ webRequest }: Session, options: PageWindowOptions): void {
  type Details = { id: number; method: string; url: string }
  const tell = ({ id, method, url }: Details, stage: PageRequest['stage'], failure?: string) => {
    if (!url.includes(LOGIN_HOST))
      options.onRequest({ id, name: `${method} ${url}`, stage, failure })
  }
  webRequest.onBeforeRequest((details, answer) => {
    const { url, resourceType } = details
    if (resourceType !== 'webSocket')
      tell(details, resourceType === 'mainFrame' ? 'navigating' : 'sent')
    answer({ cancel: !HARMLESS.test(url) })
  })
  webRequest.onResponseStarted((details) => {
    const { statusCode, resourceType, responseHeaders = {} } = details
    const isStream = Object.values(responseHeaders)
      .flat()
      .some((value) => value.startsWith('text/event-stream'))
    const isEndless = isStream || resourceType === 'media' || resourceType === 'webSocket'
    tell(details, isEndless ? 'over' : 'answered', statusCode >= 400 ? `${statusCode}` : undefined)
  })
  webRequest.onCompleted((details) => tell(details, 'over'))
  webRequest.onErrorOccurred((details) =>
    tell(details, 'over', details.error === 'net::ERR_ABORTED' ? undefined : details.error),
  )
}

/** A session in memory, with no permission, no download, and no way out but the gate's proxy. */
export async function createBrowsingSession(options: PageWindowOptions): Promise<Session> {
  const { proxy } = options
  const browsing = session.fromPartition(`browser-${randomUUID()}`, { cache: false })
  browsingSessions.add(browsing)
  browsing.setPermissionCheckHandler(() => false)
  browsing.setPermissionRequestHandler((_, permission, answer) => {
    options.onRefusal(
      `The page asked for the permission "${permission}". This browser grants none.`,
    )
    answer(false)
  })
  browsing.on('will-download', (event, item) => {
    options.onRefusal(
      `The page offered ${item.getFilename()} for download. This browser saves no files.`,
    )
    event.preventDefault()
  })
  watchRequests(browsing, options)
  // Without `<-loopback>`, Chromium would go round the proxy for this machine and its link.
  await browsing.setProxy({
    proxyRules: `http://127.0.0.1:${proxy.port}`,
    proxyBypassRules: '<-loopback>',
  })
  await logIn(browsing, proxy)
  return browsing
}

/** Electron keeps a session until the app ends, so it is emptied and cut off. */
export async function discardSession(browsing: Session): Promise<void> {
  browsing.webRequest.onBeforeRequest((_, answer) => answer({ cancel: true }))
  browsing.setPermissionRequestHandler((_, __, answer) => answer(false))
  browsing.webRequest.onResponseStarted(null)
  browsing.webRequest.onCompleted(null)
  browsing.webRequest.onErrorOccurred(null)
  browsing.removeAllListeners('will-download')
  await Promise.all([browsing.closeAllConnections(), browsing.clearStorageData()])
}
