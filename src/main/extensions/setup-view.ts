import { isDeepStrictEqual } from 'node:util'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import type { RuleDraft } from '../../shared/rules.ts'
import type { FoundRule, SetupView } from '../../shared/setup.ts'
import { realOrSame } from '../files/stat.ts'
import type { SettingsStore } from '../folder/settings-store.ts'
import { describe, type Extensions } from './extensions.ts'
import { isApproved } from './settings/hook-approval.ts'
import { unsupportedIn } from './unsupported.ts'

type OwnRules = readonly Pick<RuleDraft, 'decision' | 'match'>[]

const isApplied = ({ decision, match }: FoundRule, own: OwnRules): boolean =>
  decision !== 'allow' ||
  own.some((rule) => rule.decision === 'allow' && isDeepStrictEqual(rule.match, match))

/** One line for each file whose allow rules have not been imported. */
export function awaitingImport(found: FoundRule[], own: OwnRules): Phrase[] {
  const paths = new Set(found.filter((rule) => !isApplied(rule, own)).map(({ path }) => path))
  return [...paths].map((path) => phrase('setup:unused.notImported', { path }))
}

/** All that Settings shows of a set-up, but for its servers and YAML tools. */
export async function setupView(
  extensions: Extensions,
  root: string,
  settings: SettingsStore,
  own: OwnRules,
): Promise<SetupView> {
  const files = await extensions.instructions.load([root])
  const skills = await extensions.skills.load()
  const agents = await extensions.agents.load()
  const found = await extensions.settings.load()
  const imports = files.values.map((file) => extensions.instructions.importsOf(file))
  const listed = files.values.map(({ path }) => realOrSame(path))
  return {
    instructions: files.values.map(({ path, scope }, at) => ({
      path,
      globs: scope?.rule.globs,
      imports: imports[at]!.paths.filter((imported) => !listed.includes(imported)),
    })),
    skills: skills.values.filter(({ directory }) => directory).map(describe),
    commands: skills.values.filter(({ directory }) => !directory).map(describe),
    agents: agents.values.map(describe),
    rules: found.rules.map((rule) => ({ ...rule, isApplied: isApplied(rule, own) })),
    hooks: found.hooks.map((hook) => ({ ...hook, isApproved: isApproved(hook, settings) })),
    problems: [files, skills, agents, found].flatMap(({ problems }) => problems),
    unused: [
      ...[found, files, ...imports, skills, agents].flatMap(({ unused }) => unused),
      ...awaitingImport(found.rules, own),
      ...unsupportedIn(root),
    ],
  }
}
