import { app, type BrowserWindow, nativeTheme } from 'electron'
import type { DesktopState, ShownConversation } from '../../shared/api/desktop.ts'
import type { Language } from '../../shared/locales/index.ts'
import type { Preferences } from '../../shared/settings.ts'
import type { Engine } from '../session/engine.ts'
import type { LaunchRequest } from './command-line.ts'
import { matchLanguage, type Translate } from './language.ts'
import { offerTextMenu, setApplicationMenu } from './menus.ts'
import type { Navigation } from './navigation.ts'
import { notifyInBackground } from './notifications.ts'
import type { PageLink } from './page-link.ts'
import { guardQuitting } from './quitting.ts'
import type { Settings } from './settings.ts'
import { bringToFront, createWindow } from './window.ts'

interface Parts {
  engine: Engine
  navigation: Navigation
  settings: Settings
  page: PageLink
}

/** Chromium's `--lang` comes first. It is the one way to name a language on every system. */
export const systemLanguage = (): Language =>
  matchLanguage([app.commandLine.getSwitchValue('lang'), ...app.getPreferredSystemLanguages()])

export const chosenLanguage = ({ language }: Preferences): Language =>
  language === 'system' ? systemLanguage() : language

/** The window, and all that the app does around the engine. */
export class Desktop {
  readonly window: BrowserWindow
  readonly navigation: Navigation
  readonly translate: Translate
  readonly #engine: Engine
  readonly #settings: Settings
  readonly #page: PageLink

  constructor({ engine, navigation, settings, page }: Parts) {
    this.#settings = settings
    this.#page = page
    this.navigation = navigation
    this.#engine = engine
    this.translate = engine.services.translate
    nativeTheme.themeSource = settings.preferences.theme
    this.window = createWindow(settings)
    this.#setMenu()
    this.#attend(engine)
  }

  /** A page has loaded, for the first time or after a crash. */
  startPage() {
    this.#engine.terminals.closeAll()
    const problems = this.#page.connect(this.window.webContents)
    // Whoever launched the app from a script sees no window.
    for (const problem of problems) console.error(this.translate(problem))
    return { state: this.#state, shown: this.navigation.shown, problems }
  }

  /** Takes over what a second launch asked for. */
  async launchAgain(launch: LaunchRequest): Promise<void> {
    bringToFront(this.window)
    this.#reveal(await this.navigation.launch(launch))
  }

  prefer(change: Partial<Preferences>): void {
    this.#settings.update({ preferences: { ...this.#settings.value.preferences, ...change } })
    if (change.theme) nativeTheme.themeSource = change.theme
    if (change.zoom) this.window.webContents.setZoomFactor(change.zoom)
    if (change.language) this.#setMenu()
    this.publishState()
  }

  publishState(): void {
    this.#page.emit('desktop:changed', this.#state)
  }

  get #state(): DesktopState {
    const { preferences, value } = this.#settings
    return {
      preferences,
      language: chosenLanguage(preferences),
      recentFolders: value.recentFolders,
      removedFolders: value.removedFolders,
    }
  }

  #reveal(conversation: ShownConversation | null): void {
    if (conversation) this.#page.emit('desktop:opened', conversation)
  }

  #setMenu(): void {
    setApplicationMenu(this.translate, (id) => this.#page.emit('desktop:command', id))
  }

  #attend(engine: Engine): void {
    const { window, translate } = this
    offerTextMenu(window, translate)
    window.webContents.on('render-process-gone', () => this.#page.disconnect())
    notifyInBackground({
      engine,
      window,
      translate,
      isWanted: () => this.#settings.preferences.notifications,
      open: (conversation) => {
        bringToFront(window)
        this.#reveal(conversation)
      },
    })
    guardQuitting({
      window,
      translate,
      isBusy: () => engine.isBusy,
      dispose: () => engine.dispose(),
    })
  }
}
