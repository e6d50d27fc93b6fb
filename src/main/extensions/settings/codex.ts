import { z } from 'zod'
import { type Phrase, phrase } from '../../../shared/phrase.ts'
import { personalFiles } from '../personal-files.ts'
import { parseToml } from '../toml.ts'

/** Those that `foreignEntry` reads, as Codex spells them. */
const SERVER_FIELDS = `type command args env env_vars cwd url http_headers env_http_headers
  bearer_token_env_var oauth scopes enabled enabled_tools disabled_tools`.split(/\s+/)

const config = z.looseObject({
  mcp_servers: z.record(z.string(), z.looseObject({}).catch({})).catch({}),
})

/** Of Codex's config.toml, only the servers are used, and the providers in the person's own. */
export async function unusedInCodex(text: string, path: string): Promise<Phrase[]> {
  // A mistake in the file is reported where its servers are read.
  const read = await parseToml(text).catch(() => undefined)
  if (!read) return []
  const { mcp_servers: servers, ...others } = read(config)
  if (path === personalFiles().codex) delete others.model_providers
  const ofServers = Object.entries(servers).flatMap(([name, fields]) =>
    Object.keys(fields)
      .filter((field) => !SERVER_FIELDS.includes(field))
      .map((field) => `mcp_servers.${name}.${field}`),
  )
  const what = [...Object.keys(others), ...ofServers].join(', ')
  return what ? [phrase('setup:unused.settings', { path, what })] : []
}
