import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { shell } from 'electron'
import type { Handlers } from '../../shared/api/channel.ts'
import type { extensionsRequests } from '../../shared/api/extensions.ts'
import { describe, type Extensions } from '../extensions/extensions.ts'
import { entryFrom } from '../extensions/mcp/config.ts'
import type { Services } from './services.ts'

export function extensionsHandlers({
  engine,
  emit,
  dataDir,
}: Services): Handlers<typeof extensionsRequests> {
  const extensionsOf = (folder: string): Extensions => engine.project(folder).extensions

  engine.onProject(({ folder, extensions }) => {
    extensions.servers.on('change', () => emit('servers:changed', { folder: folder.root }))
  })

  return {
    'extensions:view': ({ folder }) => extensionsOf(folder).view(),
    'extensions:skills': async ({ folder }) =>
      (await extensionsOf(folder).skills.load()).values.map(describe),
    'extensions:reveal'() {
      for (const name of ['skills', 'tools']) mkdirSync(join(dataDir, name), { recursive: true })
      shell.showItemInFolder(join(dataDir, 'tools'))
    },
    'servers:add': ({ folder, name, target, settings, isSandboxed }) =>
      extensionsOf(folder).servers.setPersonal(name, entryFrom(target, settings, isSandboxed)),
    'servers:remove': ({ folder, name }) => extensionsOf(folder).servers.setPersonal(name),
    'servers:restart': ({ folder, name }) => extensionsOf(folder).servers.restart(name),
  }
}
