import { existsSync } from 'node:fs'
import type { Handlers } from '../../shared/api/channel.ts'
import type { projectRequests } from '../../shared/api/project.ts'
import { UserError } from '../../shared/phrase.ts'
import type { Engine } from '../session/engine.ts'
import { locate } from '../session/relocation.ts'

export function projectHandlers(engine: Engine): Handlers<typeof projectRequests> {
  return {
    'project:status'({ folder }) {
      const { root, settings } = engine.homes.of(folder)
      const gone = [root, folder].find((path) => !existsSync(path))
      return {
        defaultMode: settings.value.defaultMode ?? 'ask',
        ...(gone && { missing: { folder: gone, foundAt: engine.identities.findRenamed(gone) } }),
      }
    },
    async 'project:default-mode'({ folder, mode }) {
      if (mode === 'auto' && !(await engine.sandbox.status()).isAvailable) {
        throw new UserError('conversation:autoNeedsSandbox')
      }
      engine.knownProject(folder).settings.update({ defaultMode: mode })
    },
    'project:locate': ({ folder, target }) => locate(engine, folder, target),
  }
}
