import type { Handlers } from '../../shared/api/channel.ts'
import type { foundRequests } from '../../shared/api/found.ts'
import type { Found } from '../../shared/found.ts'
import { UserError } from '../../shared/phrase.ts'
import { fingerprintOf, targetOf } from '../extensions/mcp/config.ts'
import { findServers, importServer } from '../extensions/mcp/found.ts'
import { PersonalServers } from '../extensions/mcp/personal.ts'
import { orUndefined } from '../files/stat.ts'
import { addressIn } from '../model/endpoint.ts'
import type { FoundProvider } from '../model/found-providers.ts'
import type { Engine } from '../session/engine.ts'
import { loginEnvironment } from '../shell/login-environment.ts'

function viewOf(provider: FoundProvider): Found {
  const { name, baseUrl, path, key, model } = provider
  const lacks = (['key', 'model'] as const).filter((part) => !{ key, model }[part])
  return { id: fingerprintOf(provider), name, target: baseUrl, path, model, lacks }
}

function still<Item>(item: Item | undefined): Item {
  if (!item) throw new UserError('found:changed')
  return item
}

export function foundHandlers(engine: Engine): Handlers<typeof foundRequests> {
  const { providers, emit, dataDir } = engine.services
  const personal = new PersonalServers(dataDir)
  const servers = (folder?: string) =>
    findServers(personal, folder && engine.project(folder).folder.root)

  async function newProviders() {
    const { findProviders } = await import('../model/found-providers.ts')
    const { values, problems } = await findProviders(await loginEnvironment())
    // One whose key was kept for an earlier run only can be imported again.
    const sameAs = (found: FoundProvider) =>
      providers
        .list()
        .providers.find(
          ({ baseUrl, dialect }) =>
            dialect === found.dialect && baseUrl === orUndefined(() => addressIn(found)),
        )
    const isNew = (found: FoundProvider) => (sameAs(found)?.keyState ?? 'missing') === 'missing'
    return { values: values.filter(isNew), problems, sameAs }
  }

  return {
    async 'found:providers'() {
      const { values, problems } = await newProviders()
      return { found: values.map(viewOf), problems }
    },
    async 'found:servers'({ folder }) {
      const { values, problems } = await servers(folder)
      return {
        found: values.map(({ entry, ...found }) => ({ ...found, target: targetOf(entry) })),
        problems,
      }
    },
    async 'found:import-provider'({ id, key, model, allowsPlainText }) {
      const { values, sameAs } = await newProviders()
      const found = still(values.find((one) => fingerprintOf(one) === id))
      const { path: _, ...draft } = found
      const modelId = found.model ?? model
      if (!modelId) throw new UserError('found:needsModel')
      providers.save({
        ...draft,
        id: sameAs(found)?.id,
        key: found.key || key,
        model: { id: modelId },
        allowsPlainText,
      })
      emit('providers:changed', providers.list())
    },
    async 'found:import-server'({ id, folder }) {
      const { values } = await servers(folder)
      importServer(personal, still(values.find((one) => one.id === id)))
      emit('servers:changed', { folder: folder ?? '' })
    },
  }
}
