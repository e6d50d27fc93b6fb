import type { Handlers } from '../../shared/api/channel.ts'
import type { providersRequests } from '../../shared/api/providers.ts'
import { TOUR_PROVIDER_ID } from '../../shared/tour.ts'
import { createSampleFolder } from '../model/tour/sample-folder.ts'
import { scriptIn } from '../model/tour/script.ts'
import type { Engine } from '../session/engine.ts'

export function providersHandlers(engine: Engine): Handlers<typeof providersRequests> {
  const { providers, emit } = engine.services
  const announced =
    <Args>(change: (args: Args) => void) =>
    (args: Args) => {
      change(args)
      emit('providers:changed', providers.list())
    }

  return {
    'providers:list': () => providers.list(),
    'providers:has-keyring': () => providers.keyring.isAvailable(),
    'providers:save': announced((draft) => providers.save(draft)),
    'providers:remove': announced(({ providerId }) => providers.remove(providerId)),
    'providers:save-model': announced(({ providerId, model }) =>
      providers.saveModel(providerId, model),
    ),
    'providers:reset-model': announced(({ providerId, model }) =>
      providers.resetModel(providerId, model),
    ),
    'providers:models': (connection) => providers.listModels(connection),
    'providers:test': ({ connection, model }) => providers.test(connection, model),
    'tour:start': async ({ language }) =>
      engine.start(await createSampleFolder(language), {
        prompt: scriptIn(language).prompt,
        mode: 'ask',
        model: { providerId: TOUR_PROVIDER_ID, model: language },
      }),
  }
}
