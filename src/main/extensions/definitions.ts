// What skills, commands and sub-agents share: each is a Markdown file, called for by its name.
import type { Described } from '../../shared/extensions.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { realOrSame } from '../files/stat.ts'
import type { Loaded } from './config-files.ts'
import type { FrontMatter } from './front-matter.ts'

const MAX_NAME_LENGTH = 64
const MAX_DESCRIPTION_LENGTH = 1024

export interface Definition extends Described {
  body: string
  /** The fields of its head that have no effect here. */
  ignored: string[]
}

export function definitionOf(
  head: FrontMatter,
  path: string,
  name: string,
  unsupported: string[],
): Definition {
  // A description is sent unasked, so none is taken from what a link merely leads to.
  const isMarkdown = /\.mdc?$/i.test(realOrSame(path))
  const firstLine = isMarkdown ? head.body.split('\n', 1)[0]!.replace(/^#+\s*/, '') : ''
  return {
    // It is typed after a slash, as one word.
    name: name.replaceAll(/\s+/g, '-').slice(0, MAX_NAME_LENGTH),
    description: (head.text('description') ?? firstLine).slice(0, MAX_DESCRIPTION_LENGTH),
    path,
    body: head.body,
    ignored: unsupported.filter((key) => head.has(key) && head.text(key) !== 'inherit'),
  }
}

/** Keeps the first of each name, and says what is left out. */
export function firstOfEachName<Value extends Definition>({
  values,
  problems,
  unused: given = [],
}: Loaded<Value>): Required<Loaded<Value>> {
  const byName = new Map<string, Value>()
  const unused: Phrase[] = [...given]
  for (const value of values) {
    const { name, path, body, ignored } = value
    const first = byName.get(name)
    if (!first) byName.set(name, value)
    if (!first && ignored.length > 0)
      unused.push(phrase('setup:unused.fields', { path, what: ignored.join(', ') }))
    if (first && first.body !== body)
      unused.push(phrase('extensions:nameTaken', { path, name, other: first.path }))
  }
  return { values: [...byName.values()], problems, unused }
}
