import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { basename } from 'node:path'
import { duplexPair } from 'node:stream'
import mime from 'mime'
import { FILES_ORIGIN } from '../../shared/browser.ts'
import { READ_FLAGS, statRegular } from '../files/regular-file.ts'
import { isEnvFile } from '../folder/kinds.ts'
import { judge } from '../policy/policy.ts'
import { fileAt, pathIn } from '../tools/browser/address.ts'
import type { Agent } from './agent.ts'

const MAX_FILE_BYTES = 64 * 1024 * 1024

/** Gives what read_file would give unasked, less the .env files and git's own. */
async function answer(agent: Agent, request: IncomingMessage, response: ServerResponse) {
  const refuse = (status: number) => response.writeHead(status).end()
  // Chromium says who asks, and a page cannot change that. No other site may load these files.
  if (!/^(same-origin|none)$/.test(String(request.headers['sec-fetch-site']))) return refuse(403)
  if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405)
  const path = fileAt(agent.project.folder.root, pathIn(FILES_ORIGIN + request.url))
  const isPrivate = isEnvFile(basename(path.real)) || /(^|\/)\.git\//i.test(path.display)
  if (!path.isInside || isPrivate) return refuse(403)
  const { action } = await judge([{ kind: 'read', path: path.real }], agent.policy())
  if (action !== 'allow') return refuse(403)
  const size = statRegular(path)?.size
  if (size === undefined) return refuse(404)
  if (size > MAX_FILE_BYTES) return refuse(413)
  const body = await readFile(path.real, { flag: READ_FLAGS })
  const type = mime.getType(path.real) ?? 'text/plain'
  // A file in another encoding says so itself, by its mark or its <meta>.
  const charset = type.startsWith('text/') && isUtf8(body) ? '; charset=utf-8' : ''
  return response.writeHead(200, { 'content-type': type + charset }).end(body)
}

/** Gives a way to connect to the project's files as a site. It has no port: only the page's proxy reaches it. */
export function serveProjectFiles(agent: Agent): () => Socket {
  const server = createServer((request, response) => {
    answer(agent, request, response).catch(() => response.writeHead(404).end())
  })
  return () => {
    const [near, far] = duplexPair()
    server.emit('connection', far)
    return near.on('close', () => far.destroy()) as Socket
  }
}
