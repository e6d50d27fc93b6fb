import { statsOf } from '../files/stat.ts'
import { closedPortAdvice } from './closed-ports.ts'
import type { RunningCommand } from './running-command.ts'
import { NAMED_PORTS } from './sandbox/network/names.ts'
import { discardsErrors } from './silence.ts'

const ASK_OUTSIDE = 'If it is needed, run that one command with outside: true; the user is asked.'

const NO_ROUTE = /Network is unreachable|ENETUNREACH|Couldn't connect to server/i
const NO_NAME =
  /EAI_AGAIN|ENOTFOUND|Could not resolve host|Temporary failure in name res|UnknownHostException/i
const REFUSED = /refused|Couldn't connect to server/i
const NOT_PERMITTED = /connect.*(EPERM|not permitted)|Couldn't connect to server/i
const PORT_TAKEN = /EADDRINUSE|already in use|port \d+ is in use/i
const CANNOT_CONNECT = /connect|dial unix/i
const NO_DESKTOP = /cannot open display|Missing X server|connect to bus/i
const SOCKET_PATH = /\/[\w./-]*(?:\.sock(?:et)?\b|\.s\.PGSQL\.\d+)/g

const portsIn = (text: string): number[] => (text.match(/\b\d{2,5}\b/g) ?? []).map(Number)

/** The sockets that a command could not connect to, though they are there on the host. */
const hiddenSockets = (output: string): string[] =>
  output
    .split('\n')
    .filter((line) => line.length < 1000 && CANNOT_CONNECT.test(line))
    .slice(0, 20)
    .flatMap((line) => line.match(SOCKET_PATH) ?? [])
    .filter((path) => statsOf(path)?.isSocket())

/** Where commands have a network of their own, the kernel's counters tell a block from talk of one. */
function routeAdvice(running: RunningCommand, command: string, output: string): string | undefined {
  const failures = running.takeNetworkFailures()
  const ports = NAMED_PORTS.join(', ')
  if (!failures) {
    const closed = closedPortAdvice(running.pooled.sandboxed?.closedPorts ?? [], command, output)
    if (closed) return closed
    const isBlocked = NO_NAME.test(output) || NOT_PERMITTED.test(output)
    return isBlocked ? 'The sandbox reaches the network only through $https_proxy.' : undefined
  }
  const isSilenced = discardsErrors(command) || output.trim() === ''
  const { hadNoRoute, wasRefused, names } = failures
  if (wasRefused && names.length > 0 && (isSilenced || REFUSED.test(output))) {
    return `Without $https_proxy the sandbox reaches ${names.slice(0, 3).join(', ')} only on ports ${ports}.`
  }
  if (hadNoRoute && (isSilenced || NO_ROUTE.test(output))) {
    return `Without $https_proxy the sandbox reaches other machines only by name, on TCP ports ${ports}.`
  }
  return undefined
}

/** Frees a port that a stand-in kept from the command's own server, and says so. */
function takenPortAdvice({ pooled }: RunningCommand, command: string, output: string): string[] {
  const hostPorts = pooled.sandboxed?.network.hostPorts
  const complaints = output.split('\n').filter((line) => PORT_TAKEN.test(line))
  if (!hostPorts || complaints.length === 0) return []
  const among = (text: string) => hostPorts.ports.filter((port) => portsIn(text).includes(port))
  const named = among(complaints.join(' '))
  const taken = named.length > 0 ? named : among(`${command} ${output}`)
  if (taken.length === 0) {
    const ports = hostPorts.ports.slice(0, 30).join(', ')
    // A complaint that names another port is about one of the commands' own servers.
    const isUnnamed = complaints.every((line) => !/\b\d{4,5}\b/.test(line))
    return ports && isUnnamed ? [`The user's own servers have these ports: ${ports}.`] : []
  }
  hostPorts.freeForNextCommand(taken)
  return [
    `A server of the user's has port ${taken.join(', ')}. The sandbox frees it for your next command, so run this again if it failed.`,
  ]
}

/** What the sandbox's network kept from a command, whatever its exit status. */
export function networkAdvice(running: RunningCommand, command: string, output: string): string[] {
  const denied = running.hosts.denied.splice(0, 10)
  const route = routeAdvice(running, command, output)
  const [socket] = hiddenSockets(output)
  const advice = [...running.unreachable.splice(0, 3), ...takenPortAdvice(running, command, output)]
  const late = running.hosts.allowedLate.splice(0)
  if (late.length > 0) {
    const outcome = running.hosts.isOver ? ', so nothing reached that' : ''
    advice.push(
      `It ended while the user was asked about ${late.join(', ')}${outcome}. They have allowed it for the same command's next run.`,
    )
  }
  if (denied.length > 0) {
    advice.push(
      `The user did not allow network access to ${denied.join(', ')}. Do not work around it.`,
    )
  } else if (route) advice.push(`${route} ${ASK_OUTSIDE}`)
  if (socket) {
    advice.push(
      `The sandbox hides the socket ${socket}. Use the server's port on localhost, if it has one. ${ASK_OUTSIDE}`,
    )
  } else if (NO_DESKTOP.test(output)) {
    advice.push(`The sandbox has no display or session bus. ${ASK_OUTSIDE}`)
  }
  return advice
}
