import { BaseAnthropic } from '@anthropic-ai/sdk/client'
import { type Endpoint, isAnthropic, USER_AGENT } from './endpoint.ts'

/** The SDK describes the person's machine in these headers, which no provider needs. */
const TELEMETRY = 'lang package-version os arch runtime runtime-version retry-count timeout'

/** A null value removes a header that the SDK would send. */
function headersFor(endpoint: Endpoint): Record<string, string | null> {
  const { key, isToken, headers } = endpoint
  return {
    ...Object.fromEntries(TELEMETRY.split(' ').map((name) => [`x-stainless-${name}`, null])),
    'user-agent': USER_AGENT,
    ...(!key && { authorization: null }),
    // Other services copied the first version of the API, and differ in the header that they read.
    ...(!isAnthropic(endpoint) && {
      'anthropic-version': '2023-06-01',
      'x-api-key': (!isToken && key) || null,
    }),
    ...headers,
  }
}

/** The SDK's client. It takes no key, address or header from the environment or from a profile. */
export function createAnthropicClient(
  endpoint: Endpoint,
  fetch: typeof globalThis.fetch,
): BaseAnthropic {
  // No option turns this variable off, and its headers would go to every host.
  const customHeaders = process.env.ANTHROPIC_CUSTOM_HEADERS
  delete process.env.ANTHROPIC_CUSTOM_HEADERS
  try {
    return new BaseAnthropic({
      baseURL: endpoint.baseUrl,
      // Even an empty key stops the SDK from looking for a token or a profile.
      apiKey: endpoint.key,
      defaultHeaders: headersFor(endpoint),
      logLevel: 'off',
      openTelemetry: false,
      // `RemoteModel` retries, where the person can see it and stop it.
      maxRetries: 0,
      fetch,
    })
  } finally {
    if (customHeaders !== undefined) process.env.ANTHROPIC_CUSTOM_HEADERS = customHeaders
  }
}
