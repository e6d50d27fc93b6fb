import type { Handlers } from '../../shared/api/channel.ts'
import type { setupRequests } from '../../shared/api/setup.ts'
import { setupView } from '../extensions/setup-view.ts'
import type { Engine } from '../session/engine.ts'

export function setupHandlers(engine: Engine): Handlers<typeof setupRequests> {
  return {
    'setup:view'({ folder }) {
      const { extensions, settings, folder: open } = engine.project(folder)
      return setupView(extensions, open.root, settings, engine.rules.applicable(open.root, ''))
    },
    'setup:forget-hooks'({ folder }) {
      const { extensions, settings } = engine.project(folder)
      settings.update({ approvedHooks: [] })
      extensions.settings.declinedHooks.clear()
    },
  }
}
