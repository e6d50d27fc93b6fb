import type { Handlers } from '../../shared/api/channel.ts'
import type { terminalRequests } from '../../shared/api/terminals.ts'
import type { Engine } from '../session/engine.ts'

export function terminalHandlers(engine: Engine): Handlers<typeof terminalRequests> {
  const { terminals } = engine
  return {
    'terminal:open': ({ terminalId, folder, ...size }) =>
      terminals.open(terminalId, engine.project(folder).folder.root, size),
    'terminal:input': ({ terminalId, text }) => terminals.input(terminalId, text),
    'terminal:resize': ({ terminalId, ...size }) => terminals.resize(terminalId, size),
    'terminal:drawn': ({ terminalId, length }) => terminals.drawn(terminalId, length),
    'terminal:close': ({ terminalId }) => terminals.close(terminalId),
  }
}
