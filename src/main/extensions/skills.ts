import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import type { Described } from '../../shared/extensions.ts'
import { defineTool, type Tool } from '../tools/tool.ts'
import {
  ConfigError,
  ConfigFiles,
  identityOf,
  type Loaded,
  type Place,
  placesIn,
} from './config-files.ts'
import { parseYaml } from './yaml.ts'

const MAX_DESCRIPTION_LENGTH = 1024

export interface Skill extends Described {
  /** Its folder, with links resolved. The files there may be read unasked. */
  directory: string
  /** What the model is given once the skill is called for. */
  text: string
}

const frontMatter = z.looseObject({
  name: z.string().trim().max(64).optional(),
  description: z.string().trim().min(1),
})

const UNQUOTED_FIELD = /^([\w-]+):[^\S\n]+(?!["'|>#])(\S.*(?:\n[ \t]+\S.*)*)/gm

/**
 * Other agents take an unquoted value as it stands, so people write `Use when: ...` or `fixes #12`
 * there, which YAML would refuse or cut short. Lines keep their numbers.
 */
const withValuesQuoted = (head: string): string =>
  head.replaceAll(UNQUOTED_FIELD, (_, key: string, value: string) => {
    const text = key === 'description' ? value : value.replace(/\s#.*/, '')
    return `${key}: ${JSON.stringify(text)}${value.replaceAll(/./g, '')}`
  })

async function parseSkill(source: string, path: string): Promise<Skill> {
  const [, head, body] = /^(\s*---[ \t]*\n[^]*?)^---[ \t]*$([^]*)/m.exec(source) ?? []
  if (!head || !source.startsWith(head)) {
    throw new ConfigError(1, 'It must begin with a name and a description between two lines of ---')
  }
  const { name: given, description } = (await parseYaml(withValuesQuoted(head)))(frontMatter)
  // It is typed after a slash, as one word.
  const name = (given || basename(dirname(path))).replaceAll(/\s+/g, '-')
  const directory = realpathSync.native(dirname(path))
  return {
    name,
    description: description.replaceAll(/\s+/g, ' ').slice(0, MAX_DESCRIPTION_LENGTH),
    path,
    directory,
    text: `Skill ${name}. Its files are in ${directory}\n\n${body?.trim()}`,
  }
}

/** Skills in the Agent Skills format. Where two share a name, the folder's wins. */
export class Skills {
  readonly #folders: Place[]
  readonly #files = new ConfigFiles(parseSkill)

  constructor(root: string, personalDir: string) {
    const under = (base: string): string[] =>
      ['.agents', '.claude'].map((name) => join(base, name, 'skills'))
    this.#folders = [
      ...under(root).map((path) => ({ path, within: root })),
      ...[join(personalDir, 'skills'), ...under(homedir())].map((path) => ({ path })),
    ]
  }

  async load(): Promise<Loaded<Skill>> {
    const places = this.#folders
      .flatMap(placesIn)
      .map((place) => ({ ...place, path: join(place.path, 'SKILL.md') }))
    // A project may link to one of the person's own skills, which then loads as theirs.
    const own = new Set(places.filter(({ within }) => !within).map(identityOf))
    const distinct = places.filter((place) => !place.within || !own.has(identityOf(place)))
    const { values, problems } = await this.#files.load(distinct)
    const byName = Map.groupBy(values, ({ name }) => name)
    return { values: [...byName.values()].flatMap((namesakes) => namesakes.slice(0, 1)), problems }
  }
}

/** Only names and descriptions are sent until the model asks for a skill. */
export const skillTool = (skills: readonly Skill[]): Tool =>
  defineTool({
    name: 'skill',
    description: [
      'Load the instructions of a skill before a task that it fits:',
      ...skills.map(({ name, description }) => `- ${name}: ${description}`),
    ].join('\n'),
    input: z.object({ name: z.string() }),
    isConcurrent: true,
    prepare({ name }) {
      const skill = skills.find((candidate) => candidate.name === name)
      if (!skill) throw new Error(`There is no skill named ${name}.`)
      return {
        effects: [{ kind: 'read', path: join(skill.directory, 'SKILL.md') }],
        run: async () => ({ text: skill.text }),
      }
    },
  })
