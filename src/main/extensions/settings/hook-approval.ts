import { hash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import type { Hook } from '../../../shared/setup.ts'
import { resolvePath } from '../../files/paths.ts'
import { orUndefined } from '../../files/stat.ts'
import type { SettingsStore } from '../../folder/settings-store.ts'

const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)$|[\\/]hooks[\\/][^.]+$/
const MAX_SCRIPT_BYTES = 1024 * 1024
/** Enough for the hooks of several branches, so that switching back does not ask again. */
const MAX_REMEMBERED = 200

function scriptsOf({ command, folder }: Hook): string[] {
  const words = command
    .replaceAll(/["']/g, '')
    .replaceAll(/\$\{?CLAUDE_PROJECT_DIR\}?/g, '.')
    .replaceAll(/\$\{?HOME\}?/g, '~')
    .split(/[\s;|&()]+/)
  return words
    .filter((word) => SCRIPT.test(word))
    .map(
      (word) =>
        orUndefined(() => {
          const { real } = resolvePath(folder, word)
          const stats = statSync(real)
          return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES
            ? readFileSync(real, 'latin1')
            : ''
        }) ?? '',
    )
}

/** Covers the hook and the scripts that it names, wherever the project lies. */
export const fingerprintOf = (hook: Hook): string =>
  hash('sha256', JSON.stringify([hook.event, hook.matcher, hook.command, scriptsOf(hook)]))

export const isApproved = (hook: Hook, { value }: SettingsStore): boolean =>
  value.approvedHooks?.includes(fingerprintOf(hook)) ?? false

export function approve(fingerprints: string[], settings: SettingsStore): void {
  const all = [...(settings.value.approvedHooks ?? []), ...fingerprints]
  settings.update({ approvedHooks: all.slice(-Math.max(MAX_REMEMBERED, fingerprints.length)) })
}
