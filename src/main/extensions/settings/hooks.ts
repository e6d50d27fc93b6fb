import { z } from 'zod'
import { type Phrase, phrase } from '../../../shared/phrase.ts'
import { type Hook, hookEvent } from '../../../shared/setup.ts'
import { orUndefined } from '../../files/stat.ts'
import { problemIn } from '../config-files.ts'
import type { parseJson } from '../json.ts'

const DEFAULT_TIMEOUT_SECONDS = 600

const patternOf = (matcher: string): RegExp => {
  if (matcher === '' || matcher === '*') return /^/
  const isList = /^[\w\s|,-]+$/.test(matcher)
  return new RegExp(isList ? `^(${matcher.trim().replaceAll(/\s*[|,]\s*/g, '|')})$` : matcher)
}

export const matchesTool = ({ matcher }: Hook, names: string[]): boolean =>
  names.some((name) => patternOf(matcher).test(name))

const group = z.object({
  matcher: z
    .string()
    .default('')
    .refine((text) => orUndefined(() => patternOf(text)), 'This is not a regular expression'),
  hooks: z.array(z.unknown()),
})
const kind = z.looseObject({ type: z.string().default('command') })
const handler = z.object({
  command: z.string().trim().min(1),
  timeout: z.coerce.number().positive().max(86_400).default(DEFAULT_TIMEOUT_SECONDS),
})
/** They change what a hook means, so one that has them is not run without them. */
const UNSUPPORTED_FIELDS = ['if', 'args']

/** The hooks of a Claude Code settings file. A bad one is reported, and the others load. */
export function hooksIn(read: Awaited<ReturnType<typeof parseJson>>, path: string, folder: string) {
  const found = { hooks: [] as Hook[], problems: [] as Phrase[], unused: [] as Phrase[] }
  function attempt<Value>(schema: z.ZodType<Value>, at: string[]): Value | undefined {
    try {
      return read(schema, ['hooks', ...at])
    } catch (error) {
      found.problems.push(problemIn(path, error))
      return undefined
    }
  }
  const leaveOut = (what: string) => found.unused.push(phrase('setup:unused.hook', { path, what }))

  function addGroup(event: Hook['event'], at: string[]): void {
    const { matcher = '', hooks = [] } = attempt(group, at) ?? {}
    for (const index of hooks.keys()) {
      const place = [...at, 'hooks', String(index)]
      const given = attempt(kind, place)
      if (!given) continue
      const lacking =
        given.type === 'command' ? UNSUPPORTED_FIELDS.find((name) => name in given) : given.type
      const hook = lacking ? undefined : attempt(handler, place)
      if (lacking) leaveOut(`${event}, ${lacking}`)
      if (hook) found.hooks.push({ event, matcher, ...hook, path, folder })
    }
  }

  for (const name of Object.keys(attempt(z.looseObject({}).optional(), []) ?? {})) {
    const event = hookEvent.safeParse(name).data
    if (!event) leaveOut(name)
    else
      for (const index of attempt(z.array(z.unknown()), [name])?.keys() ?? [])
        addGroup(event, [name, String(index)])
  }
  return found
}
