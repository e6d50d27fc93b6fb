import { isCredential } from './credential-variables.ts'
import { filterVariables, type Environment } from './environment.ts'

/** Of no use in a sandbox, which has its own proxy and cannot reach these sockets. */
const USELESS = /proxy$|^SSH_|^DBUS_|^XDG_/i

/** The variables that a sandboxed command gets only if the person allows it. */
export const withheldIn = (environment: Environment): Environment =>
  filterVariables(environment, (name, value) => isCredential(name, value) && !USELESS.test(name))

const COMPLAINT =
  /not (set|found|defined)|unset|undefined|missing|required|unbound|KeyError|未|缺少/i

/** For a command that uses, or whose output complains of, a variable that it did not get. */
export function withheldAdvice(names: string[], command: string, output: string): string[] {
  const isMissed = (name: string) =>
    (command.includes(name) && !command.includes(`${name}=`) && !/\b(grep|rg)\b/.test(command)) ||
    output.split('\n').some((line) => line.includes(name) && COMPLAINT.test(line))
  const mentioned = names.filter(isMissed).slice(0, 5)
  if (mentioned.length === 0) return []
  return [
    `The sandbox withheld ${mentioned.join(', ')}. If it is needed, run the command with variables: ${JSON.stringify(mentioned)}; the user is asked.`,
  ]
}
