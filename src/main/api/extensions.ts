import type { Handlers } from '../../shared/api/channel.ts'
import type { extensionsRequests } from '../../shared/api/extensions.ts'
import { describe, type Extensions } from '../extensions/extensions.ts'
import { entryFrom } from '../extensions/mcp/config.ts'
import type { Engine } from '../session/engine.ts'

export function extensionsHandlers(engine: Engine): Handlers<typeof extensionsRequests> {
  const extensionsOf = (folder: string): Extensions => engine.project(folder).extensions
  return {
    'extensions:view': ({ folder }) => extensionsOf(folder).view(),
    'extensions:skills': async ({ folder }) => [
      ...(await extensionsOf(folder).skills.load()).values
        .filter(({ isForPerson }) => isForPerson)
        .map(describe),
      ...extensionsOf(folder).servers.prompts,
    ],
    'servers:sign-in': ({ folder, name, allowsPlainText }) =>
      extensionsOf(folder).servers.signIn(name, allowsPlainText),
    'servers:sign-out': ({ folder, name }) => extensionsOf(folder).servers.signOut(name),
    'servers:add': ({ folder, name, target, settings, isSandboxed }) =>
      extensionsOf(folder).servers.setPersonal(name, entryFrom(target, settings, isSandboxed)),
    'servers:remove': ({ folder, name }) => extensionsOf(folder).servers.setPersonal(name),
    'servers:restart': ({ folder, name }) => extensionsOf(folder).servers.restart(name),
  }
}
