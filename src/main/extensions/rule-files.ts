// The files in .claude/rules and .cursor/rules.
import { basename } from 'node:path'
import picomatch from 'picomatch'
import { isWithin, pathFrom } from '../files/paths.ts'
import { parseFrontMatter } from './front-matter.ts'

export interface RuleFile {
  path: string
  text: string
  /** `called` is by the model, for its description, or by the person. */
  applies: 'always' | 'toFiles' | 'called'
  globs: string[]
  description?: string
}

const isCursors = (path: string): boolean => /\.cursor[\\/]rules[\\/]/.test(path)

export async function parseRuleFile(source: string, path: string): Promise<RuleFile> {
  const head = await parseFrontMatter(source)
  const globs = head.list('paths') ?? head.list('globs') ?? []
  const rule = { path, text: head.body, globs, description: head.text('description') }
  if (head.flag('alwaysApply')) return { ...rule, applies: 'always' }
  if (globs.length > 0) return { ...rule, applies: 'toFiles' }
  const isCalled = isCursors(path) && (head.has('alwaysApply') || /\.mdc$/i.test(path))
  return { ...rule, applies: isCalled ? 'called' : 'always' }
}

/** Whether a rule whose globs start in `base` is for this file. */
export function coversFile({ path, globs }: RuleFile, base: string, file: string): boolean {
  if (!isWithin(base, file)) return false
  return globs.some((glob) => {
    const isAnywhere = isCursors(path) && !glob.includes('/')
    const pattern = glob.replace(/^\.?\//, '').replace(/\/$/, '')
    const name = isAnywhere ? basename(file) : pathFrom(base, file)
    return pattern && picomatch.isMatch(name, [pattern, `${pattern}/**`], { dot: true })
  })
}
