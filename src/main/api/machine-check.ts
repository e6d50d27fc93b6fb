import type { Handlers } from '../../shared/api/channel.ts'
import type { machineCheckRequests } from '../../shared/api/machine-check.ts'
import type { Engine } from '../session/engine.ts'

export function machineCheckHandlers(engine: Engine): Handlers<typeof machineCheckRequests> {
  const { sandbox, providers, emit, version } = engine.services
  return {
    'machine:check': () =>
      engine.machineCheck.join(async (signal) => {
        const { checkMachine } = await import('../session/machine-check/check.ts')
        return checkMachine({
          sandbox,
          keyring: providers.keyring,
          version,
          signal,
          onProgress: (results) => emit('machine:progress', results),
        })
      }),
  }
}
