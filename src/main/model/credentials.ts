import { UserError } from '../../shared/phrase.ts'
import type { Connection, KeyState } from '../../shared/providers.ts'
import { addressIn, type Endpoint, endpointOf } from './endpoint.ts'
import type { EnvironmentProvider } from './environment.ts'
import type { Keys } from './keys.ts'
import type { SavedProvider } from './provider-file.ts'

export type Provider = SavedProvider | EnvironmentProvider

export const isFromEnvironment = (provider: Provider): provider is EnvironmentProvider =>
  typeof provider.key === 'string'

/** Without a key, that of its headers, which then stand for one. */
export function keyStateOf(provider: Provider, keys: Keys): KeyState {
  if (isFromEnvironment(provider)) return 'environment'
  const { key, headers } = provider
  return keys.state(key.kept === 'none' && headers ? headers.values : key)
}

export function storedSecrets(
  { baseUrl, key, headers }: Endpoint,
  keys: Keys,
  allowsPlainText: boolean,
): Pick<SavedProvider, 'key' | 'headers'> {
  const store = (text: string) => keys.store(text, baseUrl, allowsPlainText)
  const names = Object.keys(headers)
  return {
    key: store(key),
    ...(names.length > 0 && { headers: { names, values: store(JSON.stringify(headers)) } }),
  }
}

function savedHeaders(known: Provider | undefined, keys: Keys): Endpoint['headers'] {
  if (!known || isFromEnvironment(known) || !known.headers) return {}
  return JSON.parse(keys.reveal({ ...known, key: known.headers.values })) as Endpoint['headers']
}

/**
 * Fills in what `connection` leaves out from the provider that it names. A key or a header that we
 * hold goes only to the address for which it was entered.
 */
export function endpointFor(
  connection: Connection,
  known: Provider | undefined,
  keys: Keys,
): Endpoint {
  const headers = Object.entries(connection.headers ?? {})
  const keepsHeaders = headers.some(([, value]) => value === null)
  const keepsKey =
    !connection.key && known && (isFromEnvironment(known) || known.key.kept !== 'none')
  if (known && (keepsKey || keepsHeaders)) {
    const { presetId, dialect, baseUrl } = known
    if (addressIn(connection) !== addressIn({ presetId, dialect, baseUrl })) {
      throw new UserError(`providers:error.${keepsKey ? 'addressChanged' : 'headersMoved'}`)
    }
  }
  const saved = keepsHeaders ? savedHeaders(known, keys) : {}
  const values = Object.fromEntries(
    headers.map(([name, value]) => [name, value ?? saved[name.toLowerCase()] ?? '']),
  )
  if (!keepsKey) return endpointOf(connection, connection.key ?? '', values)
  if (!isFromEnvironment(known)) return endpointOf(connection, keys.reveal(known), values)
  return { ...endpointOf(connection, known.key, values), isToken: known.isToken }
}
