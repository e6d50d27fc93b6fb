import type { Dialect } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import { type Preset, presetAt, presetById } from '../../shared/presets.ts'
import type { Connection } from '../../shared/providers.ts'

/** A provider that can be called. */
export interface Endpoint {
  preset: Preset
  dialect: Dialect
  baseUrl: string
  /** Empty for a server that needs none. */
  key: string
  /** The key goes only into the `Authorization` header. */
  isToken?: boolean
  /** The person's own, by their names in lower case. */
  headers: Record<string, string>
}

export const USER_AGENT = 'Countersign'

const REPLY_PATHS = { messages: '/v1/messages', chat: '/chat/completions', responses: '/responses' }

/** These say who we are, or how the request is carried. */
const RESERVED_HEADER =
  /^(user-agent|host|content-(length|type|encoding)|(accept|transfer)-encoding|connection|keep-alive|upgrade|expect|te|trailer|proxy-.*)$/

/** People paste an address with or without the path that the dialect adds. */
export function normaliseAddress(address: string, dialect: Dialect): string {
  const url = URL.parse(address.trim())
  if (!url || !/^https?:$/.test(url.protocol)) throw new UserError('providers:error.badAddress')
  if (url.username || url.password) throw new UserError('providers:error.passwordInAddress')
  const added =
    dialect === 'messages' ? /(\/v1)?(\/messages)?$/ : /\/(chat\/completions|responses)$/
  return url.origin + url.pathname.replace(/\/+$/, '').replace(added, '') + url.search
}

export function presetOf({ presetId, baseUrl }: Connection): Preset {
  return presetId === 'custom' ? presetAt(baseUrl) : presetById(presetId)
}

function checkedHeader([given, value]: [string, string]): [string, string] {
  const name = given.toLowerCase()
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || !/^[ -~]+$/.test(value)) {
    throw new UserError('providers:error.badHeader', { name: given })
  }
  if (RESERVED_HEADER.test(name)) throw new UserError('providers:error.ownHeader', { name: given })
  return [name, value]
}

/** The address that requests go to. Azure's portal shows a resource's in several forms. */
export function addressIn({ presetId, baseUrl, dialect }: Connection): string {
  const address = normaliseAddress(baseUrl, dialect)
  const { origin, pathname } = new URL(address)
  const isResource = presetId === 'azure' && /^\/(openai(\/.*)?)?$/.test(pathname)
  return isResource ? `${origin}/openai/v1` : address
}

export function endpointOf(
  connection: Connection,
  key: string,
  headers: Endpoint['headers'] = {},
): Endpoint {
  if (/[^ -~]/.test(key)) throw new UserError('providers:error.badKey')
  return {
    preset: presetOf(connection),
    dialect: connection.dialect,
    baseUrl: addressIn(connection),
    key,
    headers: Object.fromEntries(Object.entries(headers).map(checkedHeader)),
  }
}

/** On this computer or in its own network, where a server may be a slow one. */
export const isNearby = ({ baseUrl }: Endpoint): boolean =>
  /^([^.]+|.+\.(local|localhost|lan|internal)|(127\.\d+|10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+|0\.0\.0\.0)$/.test(
    new URL(baseUrl).hostname,
  )

export const isAnthropic = ({ baseUrl }: Endpoint): boolean => presetAt(baseUrl).id === 'anthropic'

function urlAt({ baseUrl }: Endpoint, path: string): URL {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/\/$/, '') + path
  return url
}

export const replyUrl = (endpoint: Endpoint): URL => urlAt(endpoint, REPLY_PATHS[endpoint.dialect])

/** A path of the server's own API, which lies beside the compatible one. */
export function rootUrl({ baseUrl }: Endpoint, path: string): URL {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/(\/v1)?\/?$/, path)
  return url
}

export function modelsUrl(endpoint: Endpoint): URL {
  const url = urlAt(endpoint, endpoint.dialect === 'messages' ? '/v1/models' : '/models')
  if (isAnthropic(endpoint)) url.searchParams.set('limit', '1000')
  return url
}
