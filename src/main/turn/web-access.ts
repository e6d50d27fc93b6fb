import { isLoopback } from '../shell/sandbox/network/network.ts'
import type { WebAccess } from '../tools/web/access.ts'
import type { Agent } from './agent.ts'
import { decideOnHost } from './decide.ts'

/** The gate's side of web_fetch. */
export const webAccessOf = (agent: Agent): WebAccess => ({
  recent: new Map(),
  mayReach: (host, port, url, signal) => decideOnHost(agent, host, port, signal, url),
  async isOwnServer(host, port) {
    const { network } = agent.shell
    // Only a private network knows its own servers for sure.
    if (!isLoopback(host) || !network?.publish) return false
    return (await network.ownerOf(port)) === 'sandbox'
  },
  dialOwnServer: async (port) => agent.shell.network!.dial(port),
})
