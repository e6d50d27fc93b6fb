// The protocol's steps are the official client's. This file gives it a place for its state.
import {
  auth,
  type AuthProvider,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import { type Challenge, SignInNeeded, type TokenStore } from './surroundings.ts'

/** All that a sign-in leaves behind. */
export interface Grant {
  redirectUrl: string
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
  discovery?: OAuthDiscoveryState
}

/** Works on `grant` in place, and notes where the browser would have to go. */
export class GrantProvider implements OAuthClientProvider {
  readonly grant: Grant
  readonly expectedState = crypto.randomUUID()
  page: URL | undefined
  #verifier = ''

  constructor(grant: Grant) {
    this.grant = grant
  }

  get redirectUrl(): string {
    return this.grant.redirectUrl
  }

  get clientMetadata(): OAuthClientProvider['clientMetadata'] {
    return {
      client_name: 'Countersign',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    }
  }

  state = () => this.expectedState
  clientInformation = () => this.grant.client
  saveClientInformation = (client: Grant['client']) => void (this.grant.client = client)
  tokens = () => this.grant.tokens
  saveTokens = (tokens: Grant['tokens']) => void (this.grant.tokens = tokens)
  discoveryState = () => this.grant.discovery
  saveDiscoveryState = (discovery: Grant['discovery']) => void (this.grant.discovery = discovery)
  codeVerifier = () => this.#verifier
  saveCodeVerifier = (verifier: string) => void (this.#verifier = verifier)
  redirectToAuthorization = (page: URL) => void (this.page = page)
  invalidateCredentials = () => void (this.grant.tokens = undefined)
}

function grantFor(url: string, store: TokenStore): Grant | undefined {
  const text = store.read(url)
  return text === undefined ? undefined : (JSON.parse(text) as Grant)
}

/** A refresh token may be good for one use, so calls that meet an expired token share a renewal. */
const renewals = new Map<string, Promise<void>>()

async function renew(url: string, challenge: Challenge, store: TokenStore, fetchFn: typeof fetch) {
  const grant = grantFor(url, store)
  if (grant?.tokens?.refresh_token) {
    const outcome = await auth(new GrantProvider(grant), { serverUrl: url, ...challenge, fetchFn })
    if (outcome === 'AUTHORIZED') return store.replace(url, JSON.stringify(grant))
    // The tokens were not refused, so they are worth another try later.
    if (grant.tokens) throw new SignInNeeded(challenge)
  }
  if (grant) store.forget(url)
  throw new SignInNeeded(challenge)
}

/** Sends the saved token and renews it. It never starts a sign-in: only the person does. */
export const savedSignIn = (
  url: string,
  store: TokenStore,
  fetchFn: typeof fetch,
): AuthProvider => ({
  token: async () => grantFor(url, store)?.tokens?.access_token,
  onUnauthorized({ response }) {
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response)
    const renewal =
      renewals.get(url) ??
      renew(url, { resourceMetadataUrl, scope }, store, fetchFn).finally(() => renewals.delete(url))
    renewals.set(url, renewal)
    return renewal
  },
})
