// Each agent has its own names for the same few fields.
import { z } from 'zod'
import { serverEntry } from './config.ts'

type Fields = Record<string, unknown>

const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : {}
const TYPES: Fields = {
  local: 'stdio',
  remote: 'http',
  streamableHttp: 'http',
  streamable_http: 'http',
}
const variable = (name: unknown): string => `\${${String(name)}}`

/** opencode writes `{env:NAME}`. */
export const withOurVariables = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value ?? null).replaceAll(/(?<!\$)\{env:(\w+)\}/g, '$${$1}'))

function oauthOf({ oauth, auth, scopes }: Fields): unknown {
  if (oauth === false) return false
  const given = { scopes, ...fieldsOf(auth), ...fieldsOf(oauth) } as Fields
  const wanted = given.scope ?? given.scopes
  const client = {
    clientId: given.clientId ?? given.client_id ?? given.CLIENT_ID,
    clientSecret: given.clientSecret ?? given.client_secret ?? given.CLIENT_SECRET,
    scope: Array.isArray(wanted) ? wanted.join(' ') : wanted,
    callbackPort: given.callbackPort ?? given.callback_port,
  }
  return Object.values(client).some(Boolean) ? client : undefined
}

/** A value that is not an object is left for the schema to name. */
const joined = (given: unknown, more: [string, string][]): unknown =>
  more.length > 0 ? { ...Object.fromEntries(more), ...fieldsOf(given) } : given

function inOurNames(raw: unknown): unknown {
  if (typeof raw !== 'object' || raw === null) return raw
  const given = fieldsOf(withOurVariables(raw))
  const [command, ...args] = Array.isArray(given.command) ? given.command : [given.command]
  // Codex names the variables that it passes on, and those that hold a token or a header.
  const passed = Array.isArray(given.env_vars) ? given.env_vars : []
  const headers = Object.entries(fieldsOf(given.env_http_headers)).map(
    ([name, holder]): [string, string] => [name, variable(holder)],
  )
  if (given.bearer_token_env_var)
    headers.push(['Authorization', `Bearer ${variable(given.bearer_token_env_var)}`])
  const entry = {
    ...given,
    type: TYPES[String(given.type)] ?? given.type,
    command,
    args: args.length > 0 ? args : given.args,
    url: given.url ?? given.serverUrl ?? given.httpUrl,
    env: joined(
      given.env ?? given.environment,
      passed
        .map((one) => String(fieldsOf(one).name ?? one))
        .map((name) => [name, variable(`${name}:-`)]),
    ),
    headers: joined(given.headers ?? given.http_headers, headers),
    oauth: oauthOf(given),
    enabledTools: given.enabledTools ?? given.enabled_tools,
    disabledTools: given.disabledTools ?? given.disabled_tools,
    onlyIn: undefined,
  }
  return Object.fromEntries(
    Object.entries(entry).filter(([, value]) => value !== undefined && value !== null),
  )
}

export const foreignEntry = z
  .preprocess(inOurNames, serverEntry)
  .refine(
    (entry) => !/\$\{(input|command|config):|\{file:/.test(JSON.stringify(entry)),
    'Only its own program can fill in ${input:…} or {file:…}. Write ${NAME}, and set NAME in the environment',
  )

export function isSwitchedOff(raw: unknown): boolean {
  const { disabled, enabled } = fieldsOf(raw)
  return disabled === true || enabled === false
}
