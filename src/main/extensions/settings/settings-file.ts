import { basename } from 'node:path'
import { z } from 'zod'
import { type Phrase, phrase } from '../../../shared/phrase.ts'
import type { FoundRule, Hook } from '../../../shared/setup.ts'
import { problemIn } from '../config-files.ts'
import { parseJson, withoutComments } from '../json.ts'
import { unusedInCodex } from './codex.ts'
import { hooksIn } from './hooks.ts'
import { opencodeEntries, rulesFromOpencode } from './opencode.ts'
import { type Bases, ruleFrom, rulesFromIgnoreFile } from './permissions.ts'

export interface SettingsFile {
  rules: FoundRule[]
  hooks: Hook[]
  disablesHooks?: boolean
  problems: Phrase[]
  unused: Phrase[]
}

/** Where a file lies: its patterns' bases, and the folder that its hooks take for the project. */
export interface Origin extends Bases {
  folder: string
  /** It lies in a subfolder of the open one. */
  isBelow?: boolean
}

const DECISIONS = ['deny', 'ask', 'allow'] as const
/** Read here, or by the import of servers and providers. */
const KNOWN_KEYS = [
  '$schema',
  'version',
  'permission',
  'permissions',
  'hooks',
  'disableAllHooks',
  'mcp',
]
const DENY_LIST = /"deny"\s*:?\s*\[((?:"(?:\\.|[^"\\\n])*"|[^\]"])*)/g

const anyObject = z.looseObject({})

/** What a file that does not parse still plainly denies. A typing slip must not lift a denial. */
const denialsIn = (text: string): string[] =>
  [...withoutComments(text).matchAll(DENY_LIST)].flatMap(([, list = '']) =>
    [...list.matchAll(/"((?:\\.|[^"\\\n])*)"/g)].map(([, rule = '']) =>
      rule.replaceAll(/\\(["\\/])/g, '$1'),
    ),
  )

async function readInto(file: SettingsFile, text: string, path: string, origin: Origin) {
  const read = await parseJson(text)
  const top = read(anyObject)
  const others = Object.keys(top).filter((key) => !KNOWN_KEYS.includes(key))
  if (basename(path).startsWith('opencode.')) {
    file.rules = rulesFromOpencode(read(opencodeEntries), path, origin)
  } else {
    Object.assign(file, hooksIn(read, path, origin.folder))
    file.disablesHooks = z.boolean().safeParse(top.disableAllHooks).data
    const permissions = read(anyObject.default({}), ['permissions'])
    for (const key of Object.keys(permissions)) {
      const decision = DECISIONS.find((name) => name === key)
      if (!decision) others.push(`permissions.${key}`)
      else
        for (const rule of read(z.array(z.string()), ['permissions', key]))
          file.rules.push(ruleFrom(rule, decision, path, origin))
    }
  }
  if (others.length > 0)
    file.unused.push(phrase('setup:unused.settings', { path, what: others.join(', ') }))
}

/** A subfolder's file protects the files around it. The rest is for whoever opens that folder. */
function heldToItsFolder(file: SettingsFile, path: string, base: string): SettingsFile {
  const rules = file.rules.filter(
    ({ decision, match, tools }) =>
      decision === 'deny' &&
      !tools &&
      (match?.kind === 'read' || match?.kind === 'write') &&
      match.pattern.startsWith(`${base}/`),
  )
  const hasMore = rules.length < file.rules.length + file.hooks.length + file.unused.length
  const unused = hasMore ? [phrase('setup:unused.below', { path })] : []
  return { rules, hooks: [], problems: file.problems, unused }
}

export async function parseSettings(text: string, path: string, origin: Origin) {
  const file: SettingsFile = { rules: [], hooks: [], problems: [], unused: [] }
  if (path.endsWith('.toml')) return { ...file, unused: await unusedInCodex(text, path) }
  try {
    if (path.endsWith('ignore')) file.rules = rulesFromIgnoreFile(text, path, origin.relative)
    else await readInto(file, text, path, origin)
  } catch (error) {
    file.problems.push(problemIn(path, error))
    file.rules = denialsIn(text).map((rule) => ruleFrom(rule, 'deny', path, origin))
  }
  if (origin.isBelow) return heldToItsFolder(file, path, origin.relative)
  const lost = file.rules.filter(({ match, tools }) => !match && !tools)
  for (const [decision, rules] of Map.groupBy(lost, (rule) => rule.decision)) {
    const what = rules.map((rule) => rule.text).join(', ')
    file.unused.push(phrase(`setup:unused.${decision}`, { path, what }))
  }
  file.rules = file.rules.filter((rule) => !lost.includes(rule))
  return file
}
