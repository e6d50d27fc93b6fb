import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, type Session, session } from 'electron'
import { isWithin } from '../files/paths.ts'

const SCHEME = 'app'
const devServer = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL

/** Where the window's page comes from: the bundle, or Vite under `npm run dev`. */
export const PAGE_ORIGIN = devServer ? new URL(devServer).origin : `${SCHEME}://countersign`

// Styles may be inline because the terminal and the highlighter make theirs as they run.
const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
}

const GRANTED = new Set(['clipboard-sanitized-write'])

/** The sessions of the agent's browser. Their pages may navigate, under guards of their own. */
export const browsingSessions = new WeakSet<Session>()

/** The part of the hardening that must come before the app is ready. */
export function hardenApp(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
  // A page's hints are looked up past its proxy, and a name can carry data out.
  app.commandLine.appendSwitch('blink-settings', 'dnsPrefetchingEnabled=false')
  // Without a language there is no dictionary to download.
  app.on('session-created', (created) => {
    created.setSpellCheckerEnabled(false)
    created.setSpellCheckerLanguages([])
  })
  // Left alone, Electron shows any server that asks the person's first certificate: for a page,
  // and since Electron 44 for the app's own requests too.
  app.on('select-client-certificate', (event, _contents, _url, _list, answer) => {
    event.preventDefault()
    answer()
  })
  app.on('web-contents-created', (_, contents) => {
    contents.on('will-frame-navigate', (event) => {
      const isHotReload = devServer && event.url === contents.getURL()
      if (!isHotReload && !browsingSessions.has(contents.session)) event.preventDefault()
    })
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
  })
}

async function serveBundle(bundle: string, url: string): Promise<Response> {
  const path = join(bundle, new URL(url).pathname.replace(/^\/$/, 'index.html'))
  const type = MEDIA_TYPES[extname(path)]
  const isOurs = type && url.startsWith(`${PAGE_ORIGIN}/`) && isWithin(bundle, path)
  const body = isOurs && (await readFile(path).catch(() => null))
  if (!body) return new Response(null, { status: 404 })
  const headers = {
    'content-type': type,
    'content-security-policy': CONTENT_POLICY,
    'x-content-type-options': 'nosniff',
    'x-dns-prefetch-control': 'off',
  }
  return new Response(body, { headers })
}

/** The page's own session, apart from the one that talks to the provider. It has no network. */
export function createPageSession(bundle: string): Session {
  const page = session.fromPartition('persist:window', { cache: false })
  page.protocol.handle(SCHEME, ({ url }) => serveBundle(bundle, url))
  page.webRequest.onBeforeRequest(
    { urls: ['http://*/*', 'https://*/*', 'ws://*/*', 'wss://*/*', 'file:///*'] },
    ({ url }, answer) =>
      answer({ cancel: !devServer || new URL(url).host !== new URL(devServer).host }),
  )
  page.setPermissionCheckHandler((_, permission) => GRANTED.has(permission))
  page.setPermissionRequestHandler((_, permission, answer) => answer(GRANTED.has(permission)))
  page.on('will-download', (event) => event.preventDefault())
  return page
}
