import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { app, dialog, shell } from 'electron'
import type { Handlers } from '../../shared/api/channel.ts'
import type { desktopRequests } from '../../shared/api/desktop.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { logFolder } from './diagnostics.ts'
import type { Engine } from '../session/engine.ts'
import type { Desktop } from './desktop.ts'
import { openInEditor } from './editor.ts'
import { saveAs } from './save-as.ts'

function openLink(url: string): Promise<void> {
  const link = URL.parse(url)
  if (link?.protocol !== 'http:' && link?.protocol !== 'https:') {
    throw new UserError('desktop:notWebLink', { url })
  }
  return shell.openExternal(link.href)
}

async function reveal(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true })
  const detail = await shell.openPath(folder)
  if (detail) throw new UserError('desktop:cannotReveal', { folder, detail })
}

function revealExtensions(dataDir: string): void {
  for (const name of ['skills', 'tools']) mkdirSync(join(dataDir, name), { recursive: true })
  shell.showItemInFolder(join(dataDir, 'tools'))
}

export function desktopHandlers(
  desktop: Desktop,
  engine: Engine,
): Handlers<typeof desktopRequests> {
  const { dataDir } = engine.services
  const { navigation } = desktop
  const realPathOf = ({ folder, path }: { folder: string; path: string }): string =>
    engine.knownProject(folder).pathInside(path).real
  return {
    'desktop:start': () => desktop.startPage(),
    async 'desktop:show'(shown) {
      const leaving = navigation.show(shown)
      desktop.publishState()
      await leaving
    },
    'desktop:prefer': (change) => desktop.prefer(change),
    'desktop:open-link': ({ url }) => openLink(url),
    'desktop:reveal': ({ place }) =>
      place === 'extensions'
        ? revealExtensions(dataDir)
        : reveal(place === 'logs' ? logFolder() : dataDir),
    'desktop:reveal-file': (file) => shell.showItemInFolder(realPathOf(file)),
    'desktop:edit-file': (file) => openInEditor(realPathOf(file), file.line),
    'desktop:save': ({ name, content }) => saveAs(desktop.window, name, content),

    async 'folder:pick'() {
      const current = navigation.shown?.worktreeOf ?? navigation.shown?.folder
      const { filePaths } = await dialog.showOpenDialog(desktop.window, {
        title: desktop.translate(phrase('desktop:start.pickerTitle')),
        // Electron would start in Downloads every time; projects tend to lie side by side.
        defaultPath: current ? dirname(current) : app.getPath('home'),
        properties: ['openDirectory', 'createDirectory'],
      })
      return filePaths[0] ?? null
    },
    'folder:forget'({ folder }) {
      navigation.forget(folder)
      desktop.publishState()
    },
  }
}
