import { setTimeout as delay } from 'node:timers/promises'

import { app, Menu } from 'electron'
import { systemProxy } from '../shell/sandbox/network/system-proxy.ts'
import { Engine } from '../session/engine.ts'
import { loginEnvironment } from '../shell/login-environment.ts'
import type { Browser } from '../turn/agent-browser.ts'
import { serve } from './ipc.ts'
import type { LaunchRequest } from './command-line.ts'
import { chosenLanguage, Desktop } from './desktop.ts'
import { createTranslate } from './language.ts'
import { fitImage } from './images.ts'
import { Navigation } from './navigation.ts'
import { PageLink } from './page-link.ts'
import { hardenApp } from './page.ts'
import { createProviders } from './providers.ts'
import { Settings } from './settings.ts'
import { resolveProxy, systemFetch } from './system-fetch.ts'
import { handedOver } from './single-instance.ts'

/** Making the window holds the main thread, so a prompt leaves first, if it can within this time. */
const PROMPT_HEAD_START_MS = 120
/** For the connection to open and take the request. */
const SENDING_MS = 10

async function wire(page: PageLink, launch: LaunchRequest): Promise<Desktop> {
  const dataDir = app.getPath('userData')
  const { emit } = page
  const firstRequest = Promise.withResolvers<void>()
  const providers = createProviders(dataDir, (...request) => {
    firstRequest.resolve()
    return systemFetch(...request)
  })
  const settings = new Settings(dataDir, page.report)
  const translate = createTranslate(() => chosenLanguage(settings.preferences))
  const browser: Browser = {
    openWindow: async (options) => (await import('./browser-window.ts')).openPageWindow(options),
    onChange: (conversationId, state) => emit('browser:changed', { conversationId, state }),
  }
  systemProxy.resolve = resolveProxy
  const engine = new Engine({
    dataDir,
    version: app.getVersion(),
    providers,
    emit,
    translate,
    fitImage,
    fetch: systemFetch,
    browser,
  })
  const navigation = new Navigation(engine, settings)
  // The first request names the sandbox, which is probed while Chromium starts.
  if (launch.prompt) void engine.sandbox.status()

  await app.whenReady()
  await navigation.launch(launch).catch(page.report)
  const sent = firstRequest.promise.then(() => delay(SENDING_MS))
  if (launch.prompt) await Promise.race([sent, delay(PROMPT_HEAD_START_MS)])

  const desktop = new Desktop({ engine, navigation, settings, page })
  serve(desktop, engine)
  // A profile can take seconds, and the first request needs its variables.
  void loginEnvironment().then((env) => {
    if (providers.useEnvironment(env)) emit('providers:changed', providers.list())
  })
  return desktop
}

/** Runs the one instance of the app. Rejects if it cannot get as far as a window. */
export async function start(launch: LaunchRequest): Promise<void> {
  const page = new PageLink()
  process.on('uncaughtException', page.report).on('unhandledRejection', page.report)
  hardenApp()

  // Windows shows notifications only under the id that the installer registered.
  if (process.platform === 'win32') app.setAppUserModelId('app.countersign.desktop')
  // Keeps Electron from building its default menu only to have it replaced.
  Menu.setApplicationMenu(null)

  const started = wire(page, launch)
  const launchAgain = (asked: LaunchRequest) =>
    void started.then((desktop) => desktop.launchAgain(asked)).catch(page.report)
  app.on('second-instance', (_event, _argv, _cwd, data) => launchAgain(handedOver(data)))
  // On macOS, a folder that is dropped on the Dock's icon.
  app.on('open-file', (event, folder) => {
    event.preventDefault()
    launchAgain({ folder })
  })
  await started
}
