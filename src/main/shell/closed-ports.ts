// Where commands share the person's loopback, a connection cannot be held while the person is
// asked. So a command names the port beforehand, in a comment, and is asked before it starts.
import { plainHost } from './sandbox/network/network.ts'
import type { AskHost } from './running-command.ts'

const COMMENT = /(?:^|\s)#.*/g
const REFUSED =
  /(connect|dial).*(EPERM|not permitted)|Couldn't connect to server|\[Errno 1\].*permitted$/im

export const portsNamedBy = (command: string): number[] =>
  [
    ...new Set(
      command
        .match(COMMENT)
        ?.join()
        .match(/(?<=\blocalhost:)\d+/g),
    ),
  ].map(Number)

/** Throws if the person keeps one of them closed. */
export async function askForPorts(ports: number[], ask: AskHost, signal: AbortSignal) {
  for (const port of ports) {
    if ((await ask('localhost', port, signal)) || signal.aborted) continue
    throw new Error(
      `Not run: the user did not allow network access to localhost:${port}. Do not work around it.`,
    )
  }
}

/** One answer covers the port whether a client goes there directly or through the proxy. */
export const exceptOpened =
  (opened: number[], ask: AskHost): AskHost =>
  async (host, port, signal) =>
    (plainHost(host) === 'localhost' && opened.includes(port)) || ask(host, port, signal)

export function closedPortAdvice(closed: number[], command: string, output: string) {
  if (closed.length === 0 || !REFUSED.test(output)) return undefined
  const numbers = new Set(`${command} ${output}`.match(/\b\d{2,5}\b/g)?.map(Number))
  const port = closed.find((each) => numbers.has(each))
  const how = `end the command with the comment "# localhost:${port ?? 'PORT'}"; the user is asked`
  return port
    ? `Port ${port} is a server of the user's. To reach it, ${how}.`
    : `The sandbox reaches other machines only through $https_proxy. For a server of the user's, ${how}.`
}
