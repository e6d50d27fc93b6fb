import { realpathSync } from 'node:fs'
import { basename, dirname, join, parse } from 'node:path'
import { z } from 'zod'
import { chat } from '../../shared/locales/en/chat.ts'
import { phrase } from '../../shared/phrase.ts'
import { pathFrom } from '../files/paths.ts'
import { defineTool, type Tool } from '../tools/tool.ts'
import {
  ConfigFiles,
  identityOf,
  type Loaded,
  markdownIn,
  type Place,
  placesIn,
} from './config-files.ts'
import { type Definition, definitionOf, firstOfEachName } from './definitions.ts'
import { parseFrontMatter } from './front-matter.ts'
import { inProject, personalFolders } from './locations.ts'
import { parseRuleFile } from './rule-files.ts'
import { fillTemplate } from './template.ts'

/** A skill, a command, or a rule of Cursor's that waits to be called for. */
export interface Skill extends Definition {
  /** A skill's folder, with links resolved. The files there may be read unasked. */
  directory?: string
  isForModel: boolean
  isForPerson: boolean
}

const UNSUPPORTED = ['allowed-tools', 'model', 'context', 'agent', 'hooks', 'arguments']
const SKILL_FOLDERS = ['.agents', '.claude', '.cursor', '.codex', '.opencode']
const COMMAND_FOLDERS = [
  '.claude/commands',
  '.cursor/commands',
  '.opencode/commands',
  '.opencode/command',
]

async function parseSkill(source: string, path: string): Promise<Skill> {
  const head = await parseFrontMatter(source)
  return {
    ...definitionOf(head, path, head.text('name') ?? basename(dirname(path)), UNSUPPORTED),
    directory: realpathSync.native(dirname(path)),
    isForModel: !head.flag('disable-model-invocation'),
    isForPerson: head.flag('user-invocable') ?? true,
  }
}

async function parseCommand(source: string, path: string): Promise<Skill> {
  const head = await parseFrontMatter(source)
  const command = definitionOf(head, path, parse(path).name, UNSUPPORTED)
  const description = [head.text('argument-hint'), command.description].join(' ').trim()
  return { ...command, description, isForModel: false, isForPerson: true }
}

async function parseCalledRule(source: string, path: string): Promise<Skill[]> {
  const { applies, description } = await parseRuleFile(source, path)
  if (applies !== 'called') return []
  const rule = definitionOf(await parseFrontMatter(source), path, parse(path).name, [])
  const directory = realpathSync.native(dirname(path))
  return [{ ...rule, directory, isForModel: description !== undefined, isForPerson: true }]
}

/** Skills in the Agent Skills format, and commands. Where two share a name, the folder's wins. */
export class Skills {
  readonly #root: string
  readonly #personalDir: string
  readonly #skills = new ConfigFiles(parseSkill)
  readonly #commands = new ConfigFiles(parseCommand)
  readonly #rules = new ConfigFiles(parseCalledRule)

  constructor(root: string, personalDir: string) {
    this.#root = root
    this.#personalDir = personalDir
  }

  async load(): Promise<Required<Loaded<Skill>>> {
    const { claude, codex, cursor, opencode, agents } = personalFolders()
    const own = [this.#personalDir, agents, claude, cursor, codex, opencode]
    const ownCommands = [
      ...[claude, cursor, opencode].map((folder) => join(folder, 'commands')),
      join(opencode, 'command'),
      join(codex, 'prompts'),
    ]
    const skills = await this.#loadSkills([
      ...inProject(
        this.#root,
        SKILL_FOLDERS.map((name) => `${name}/skills`),
      ),
      ...own.map((folder) => ({ path: join(folder, 'skills') })),
    ])
    const commands = await this.#loadCommands([
      ...inProject(this.#root, COMMAND_FOLDERS),
      ...ownCommands.map((path) => ({ path })),
    ])
    // A bad rule is reported with the instructions.
    const rules = await this.#rules.load(
      inProject(this.#root, ['.cursor/rules']).flatMap(markdownIn),
    )
    const all = firstOfEachName({
      values: [...skills.values, ...commands.values, ...rules.values.flat()],
      problems: [...skills.problems, ...commands.problems],
      unused: skills.unused,
    })
    for (const { name, path } of all.values) {
      if (Object.hasOwn(chat.slash, name))
        all.unused.push(phrase('setup:unused.builtIn', { path, what: name }))
    }
    return all
  }

  async #loadSkills(folders: Place[]): Promise<Loaded<Skill>> {
    const entries = folders.flatMap(placesIn).filter(({ path }) => !basename(path).startsWith('.'))
    const places: Place[] = []
    const unused = []
    for (const entry of entries) {
      const file = placesIn(entry).find(({ path }) => /^skill\.md$/i.test(basename(path)))
      if (file) places.push(file)
      else if (!/^readme/i.test(basename(entry.path)))
        unused.push(phrase('setup:unused.noSkillFile', { path: entry.path }))
    }
    // A project may link to one of the person's own skills, which then loads as theirs.
    const own = new Set(places.filter(({ within }) => !within).map(identityOf))
    const distinct = places.filter((place) => !place.within || !own.has(identityOf(place)))
    return { ...(await this.#skills.load(distinct)), unused }
  }

  /** One in a subfolder is named as `git:commit`. */
  async #loadCommands(folders: Place[]): Promise<Loaded<Skill>> {
    const all: Loaded<Skill> = { values: [], problems: [] }
    for (const folder of folders) {
      const { values, problems } = await this.#commands.load(markdownIn(folder))
      all.problems.push(...problems)
      for (const command of values) {
        const groups = pathFrom(folder.path, dirname(command.path)).replaceAll(/\s+/g, '-')
        const name = [...groups.split('/').filter(Boolean), command.name].join(':')
        all.values.push({ ...command, name })
      }
    }
    return all
  }
}

/** The skill or command that a message begins with, and the rest of the message. */
export function skillCalledIn(message: string, skills: readonly Skill[]) {
  const typed = /^\s*\/([^]+)/.exec(message)?.[1]
  const callable = skills.filter(({ isForPerson }) => isForPerson)
  const names = [
    ...callable.map((skill) => ({ skill, name: skill.name })),
    ...callable.map((skill) => ({ skill, name: skill.name.replace(/^.*:/, '') })),
  ].sort((a, b) => b.name.length - a.name.length)
  // Chinese is written without a space after the name.
  const found = names.find(
    ({ name }) => typed?.startsWith(name) && !/^[!-~]/.test(typed.slice(name.length)),
  )
  return found && { skill: found.skill, given: typed!.slice(found.name.length).trim() }
}

/** What the model is given. `run` gives what stands in place of a shell line. */
export async function textOf(
  { name, directory, body }: Skill,
  given: string,
  run: (command: string) => Promise<string>,
): Promise<string> {
  const source = directory ? body.replaceAll('${CLAUDE_SKILL_DIR}', () => directory) : body
  const title = directory ? `Skill ${name}. Its files are in ${directory}` : `Command ${name}`
  return `${title}\n\n${await fillTemplate(source, given, run)}`
}

const leaveToModel = async (command: string): Promise<string> =>
  `(Run this with bash for what belongs here: ${command})`

/** Only names and descriptions are sent until the model asks for a skill. */
export const skillTool = (skills: readonly Skill[]): Tool =>
  defineTool({
    name: 'skill',
    description: [
      'Load the instructions of a skill before a task that it fits:',
      ...skills.map(({ name, description }) => `- ${name}: ${description}`),
    ].join('\n'),
    input: z.object({ name: z.string(), arguments: z.string().optional() }),
    aliases: { skill: 'name', args: 'arguments' },
    isConcurrent: true,
    prepare({ name, arguments: given = '' }) {
      const skill = skills.find((candidate) => candidate.name === name)
      if (!skill?.directory) throw new Error(`There is no skill named ${name} that you can load.`)
      return {
        effects: [{ kind: 'read', path: join(skill.directory, basename(skill.path)) }],
        run: async () => ({ text: await textOf(skill, given, leaveToModel) }),
      }
    },
  })
