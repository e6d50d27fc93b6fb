import { hash } from 'node:crypto'
import { z } from 'zod'
import type { ServerOffer } from '../../../shared/approvals.ts'
import { UserError } from '../../../shared/phrase.ts'

const word = z.union([z.string(), z.number(), z.boolean()], 'Write this as text').transform(String)
const values = z.record(z.string(), word).default({})
const oauthClient = z.object({
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  scope: z.string().optional(),
  callbackPort: z.int().min(1).max(65_535).optional(),
})

export const serverEntry = z
  .object({
    type: z.enum(['stdio', 'http', 'streamable-http', 'sse']).optional(),
    command: z.string().trim().min(1).optional(),
    args: z.array(word).default([]),
    env: values,
    /** Runs the server confined, without network. */
    sandbox: z.boolean().optional(),
    url: z.string().trim().min(1).optional(),
    headers: values,
    cwd: z.string().optional(),
    envFile: z.string().optional(),
    /** For a server that lets no client register itself. False never signs in. */
    oauth: z.union([z.literal(false), oauthClient]).optional(),
    enabledTools: z.array(z.string()).optional(),
    disabledTools: z.array(z.string()).optional(),
    /** One of the person's own servers may be meant for a single project. */
    onlyIn: z.string().optional(),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either a command or a url')
export type ServerEntry = z.infer<typeof serverEntry> & {
  /** What its `envFile` held when it was read. Never stored, and no file can set it. */
  envFileSeen?: { path: string; names: string[]; fingerprint: string }
}

export const serverList = z.object({ mcpServers: z.record(z.string(), serverEntry) })
export interface ServerList {
  mcpServers: Record<string, ServerEntry>
}

export const fingerprintOf = (value: unknown): string =>
  hash('sha256', JSON.stringify(value)).slice(0, 32)

/** Only quotes group words: a backslash is part of a Windows path. */
export const wordsIn = (line: string): string[] =>
  [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    (match) => match[1] ?? match[2] ?? match[3] ?? '',
  )

export function targetOf({ url, command = '', args }: ServerEntry): string {
  return (
    url ??
    [command, ...args]
      .map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)))
      .join(' ')
  )
}

export function confinementOf({ url, sandbox }: ServerEntry): ServerOffer['confinement'] {
  if (url) return 'remote'
  return sandbox ? 'sandboxed' : 'outside'
}

/** What the person approves. Variables are shown as written, never with their values. */
export function offerOf(name: string, entry: ServerEntry): ServerOffer {
  const variables = entry.url
    ? Object.entries(entry.headers).map(([header, value]) => `${header}: ${value}`)
    : [
        ...Object.entries(entry.env).map(([variable, value]) => `${variable}=${value}`),
        ...(entry.envFileSeen?.names ?? []).map((variable) => `${variable} (${entry.envFile})`),
        'PATH',
        'HOME',
      ]
  const { cwd, envFile, oauth } = entry
  const others = Object.entries({ cwd, envFile, ...oauth }).filter(([, value]) => value)
  variables.push(...others.map(([field, value]) => `${field}: ${value}`))
  return { name, target: targetOf(entry), variables, confinement: confinementOf(entry) }
}

/** The entry for what the person typed in Settings. */
export function entryFrom(target: string, settings: string, sandbox: boolean): ServerEntry {
  const pairs = settings
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => {
      const [, name, value] = /^\s*([\w-]+)\s*[=:]\s*(.*?)\s*$/.exec(line) ?? []
      if (!name) throw new UserError('extensions:badSetting', { line })
      return [name, value]
    })
  if (/^https?:\/\//.test(target))
    return serverEntry.parse({ type: 'http', url: target, headers: Object.fromEntries(pairs) })
  const [command, ...args] = wordsIn(target)
  return serverEntry.parse({ command, args, env: Object.fromEntries(pairs), sandbox })
}
