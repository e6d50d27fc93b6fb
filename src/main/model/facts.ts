import { addressOf } from '../../shared/presets.ts'
import type { Connection, ModelFacts } from '../../shared/providers.ts'
import { builtInFacts, type KnownFacts } from './catalog.ts'
import { presetOf } from './endpoint.ts'

/** A model's limits and prices: what the person entered, then what the catalogue says. */
export function factsAt(connection: Connection, own: ModelFacts): KnownFacts {
  const preset = presetOf(connection)
  // A local server's context is its own setting, whatever the model could do.
  const facts = preset.isLocal ? { id: own.id } : builtInFacts(own.id, preset.id)
  const isSubscription = /plan/i.test(addressOf(preset, connection.baseUrl)?.label ?? '')
  const stated = Object.entries(own).filter(([, value]) => value !== undefined)
  return {
    ...facts,
    ...((isSubscription || own.price) && { price: undefined, longPrices: undefined }),
    ...Object.fromEntries(stated),
  }
}
