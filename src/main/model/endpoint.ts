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
}

export const USER_AGENT = 'Countersign'

const REPLY_PATHS = { messages: '/v1/messages', chat: '/chat/completions', responses: '/responses' }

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

export function endpointOf(connection: Connection, key: string): Endpoint {
  if (/[^ -~]/.test(key)) throw new UserError('providers:error.badKey')
  const { dialect } = connection
  const baseUrl = normaliseAddress(connection.baseUrl, dialect)
  return { preset: presetOf(connection), dialect, baseUrl, key }
}

export const isAnthropic = ({ baseUrl }: Endpoint): boolean => presetAt(baseUrl).id === 'anthropic'

function urlAt({ baseUrl }: Endpoint, path: string): URL {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/\/$/, '') + path
  return url
}

export const replyUrl = (endpoint: Endpoint): URL => urlAt(endpoint, REPLY_PATHS[endpoint.dialect])

export function modelsUrl(endpoint: Endpoint): URL {
  const url = urlAt(endpoint, endpoint.dialect === 'messages' ? '/v1/models' : '/models')
  if (isAnthropic(endpoint)) url.searchParams.set('limit', '1000')
  return url
}
