import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { app, dialog, shell } from 'electron'
import type { Handlers } from '../../shared/api/channel.ts'
import type { desktopRequests } from '../../shared/api/desktop.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { logFolder } from './diagnostics.ts'
import { measureStorage } from './storage-use.ts'
import type { Services } from '../api/services.ts'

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

export function desktopHandlers(services: Services): Handlers<typeof desktopRequests> {
  const { dataDir, desktop, engine } = services
  const { navigation, terminals } = desktop
  return {
    'desktop:start': () => desktop.startPage(),
    async 'desktop:show'(shown) {
      const leaving = navigation.show(shown)
      desktop.publishState()
      await leaving
    },
    'desktop:prefer': (change) => desktop.prefer(change),
    'desktop:open-link': ({ url }) => openLink(url),
    'desktop:reveal': ({ place }) => reveal(place === 'logs' ? logFolder() : dataDir),
    'desktop:storage': () => measureStorage(dataDir),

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
    'folder:open': ({ folder }) => navigation.open(folder),
    'folder:forget'({ folder }) {
      navigation.forget(folder)
      desktop.publishState()
    },

    'terminal:open': ({ terminalId, folder, ...size }) =>
      terminals.open(terminalId, engine.project(folder).folder.root, size),
    'terminal:input': ({ terminalId, text }) => terminals.input(terminalId, text),
    'terminal:resize': ({ terminalId, ...size }) => terminals.resize(terminalId, size),
    'terminal:drawn': ({ terminalId, length }) => terminals.drawn(terminalId, length),
    'terminal:close': ({ terminalId }) => terminals.close(terminalId),
  }
}
