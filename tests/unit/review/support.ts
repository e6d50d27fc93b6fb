import { expect } from 'vitest'
import { createApi } from '../../../src/main/api/api.ts'
import { bash } from '../../support/bash.ts'
import { Session } from '../../support/engine.ts'
import { can } from '../../support/limits.ts'

export const shell = (cwd, script) => bash(cwd, `set -e; ${script}`)

/** Where there is no auto mode, the person approves each call of a turn. */
export const MODE = can('sandbox') ? 'auto' : 'ask'

export const INIT = `git init -qb main; git config user.name test; git config user.email test@example.com`
export const numbered = (count, end = '\n') =>
  Array.from({ length: count }, (_, at) => `row ${at + 1}${end}`).join('')

/** A session on a repository of one commit, driven as the window drives it. */
export async function reviewing(files, before = ':') {
  const session = await Session.start({ files, mode: MODE })
  if (MODE === 'ask') session.turn = (text) => session.approvedTurn(text)
  const sh = (script) => shell(session.root, script)
  sh(`${INIT}; ${before}; git add -A; git commit -qm Start`)
  const api = createApi(session.engine, (error) => expect.soft(error).toBeUndefined())
  async function request(name, args = {}) {
    const { value, problem } = await api(name, { conversationId: session.conversation.id, ...args })
    if (problem) throw new Error(JSON.stringify(problem))
    return value
  }
  const list = async (scope = 'uncommitted') => (await request('review:files', { scope })).files
  const names = async (scope?) => (await list(scope)).map(({ kind, path }) => `${kind} ${path}`)
  return { session, sh, request, list, names }
}
