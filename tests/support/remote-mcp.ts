// A remote MCP server on loopback, from the official SDK: both transports, and with `isGuarded` the
// SDK's example authorisation server, to which this adds refresh tokens and refusal.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js'
import {
  InvalidGrantError,
  InvalidTokenError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js'
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js'
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthRouter,
} from '@modelcontextprotocol/sdk/server/auth/router.js'
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'

class Authority extends DemoInMemoryAuthProvider {
  refuses = false
  refreshTokens = new Set()
  renewals = 0

  async authorize(client, params, response) {
    if (!this.refuses) return super.authorize(client, params, response)
    response.redirect(`${params.redirectUri}?error=access_denied&state=${params.state}`)
  }

  async exchangeAuthorizationCode(...args) {
    return this.#renewable(await super.exchangeAuthorizationCode(...args))
  }

  async exchangeRefreshToken(client, refreshToken) {
    if (!this.refreshTokens.delete(refreshToken)) throw new InvalidGrantError('Revoked')
    this.renewals++
    const token = randomUUID()
    this.tokens.set(token, {
      token,
      clientId: client.client_id,
      scopes: [],
      expiresAt: Date.now() + 3_600_000,
    })
    return this.#renewable({ access_token: token, token_type: 'bearer' })
  }

  verifyAccessToken(token) {
    return super
      .verifyAccessToken(token)
      .catch(() => Promise.reject(new InvalidTokenError('Expired')))
  }

  #renewable(tokens) {
    const refresh_token = randomUUID()
    this.refreshTokens.add(refresh_token)
    return { ...tokens, refresh_token }
  }
}

export async function startRemoteServer({ isGuarded = false, forgottenStatus = 404 } = {}) {
  const app = createMcpExpressApp()
  const listener = app.listen(0, '127.0.0.1')
  await once(listener, 'listening')
  const origin = `http://127.0.0.1:${listener.address().port}`
  const authority = new Authority()
  const sessions = new Map()
  let calls = 0

  if (isGuarded) {
    const issuerUrl = new URL(origin)
    const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(issuerUrl)
    app.use(mcpAuthRouter({ provider: authority, issuerUrl }))
    app.use(requireBearerAuth({ verifier: authority, resourceMetadataUrl }))
  }
  async function serve(transport) {
    const server = new McpServer({ name: 'remote', version: '1' })
    server.registerTool('count', {}, () => ({
      content: [{ type: 'text', text: `Call ${++calls}` }],
    }))
    await server.connect(transport)
    return transport
  }
  app.all('/mcp', async (request, response) => {
    const id = request.headers['mcp-session-id']
    if (id && !sessions.has(id)) return response.status(forgottenStatus).send('No valid session ID')
    const transport =
      sessions.get(id) ??
      (await serve(
        new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (given) => void sessions.set(given, transport),
        }),
      ))
    await transport.handleRequest(request, response, request.body)
  })
  app.get('/sse', async (_request, response) => {
    const transport = new SSEServerTransport('/messages', response)
    sessions.set(transport.sessionId, transport)
    await serve(transport)
  })
  app.post('/messages', (request, response) =>
    sessions.get(request.query.sessionId).handlePostMessage(request, response, request.body),
  )
  return { origin, authority, sessions, close: () => listener.close().closeAllConnections() }
}
