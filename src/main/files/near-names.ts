import { existsSync } from 'node:fs'
import { join, parse } from 'node:path'
import { namesIn } from './stat.ts'
import { resolvePath, type ResolvedPath } from './paths.ts'

const CJK = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`
const SPACE_BESIDE_CJK = new RegExp(` +(?=${CJK})|(?<=${CJK}) +`, 'gu')

/** Equal for names that differ only in what a model cannot see or tends to respell. */
const looksOf = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(SPACE_BESIDE_CJK, '')
    .trim()

/** A path with what cannot be seen in it written as escapes. */
export const spelledOut = (path: string): string =>
  JSON.stringify(path).replace(/(?! )[\p{M}\p{Z}\p{Cf}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )

/** What a missing path inside the folder would be with its names spelled as look-alikes on disk. */
export function nearPaths(root: string, path: ResolvedPath): ResolvedPath[] {
  let candidates = [root]
  for (const name of path.display.split('/')) {
    const looks = looksOf(name)
    // Listing a large folder for every new file is slow, and a plain word has no likely twin.
    const isPlain = /^[\w.@+-]+$/.test(name)
    candidates = candidates.flatMap((folder) => {
      const exact = join(folder, name)
      if (isPlain || existsSync(exact)) return exact
      const alike = namesIn(folder).filter((other) => looksOf(other) === looks)
      if (alike.length === 0) return exact
      const targets = alike.map((other) => resolvePath(root, join(folder, other)))
      return targets.filter((target) => target.isInside).map((target) => target.real)
    })
  }
  return candidates.filter((real) => real !== path.real).map((real) => resolvePath(root, real))
}

/** The file that was asked for or, if that is missing, the one file that looks like it. */
export function resolveExisting(root: string, requested: string) {
  const path = resolvePath(root, requested)
  const isMissing = path.isInside && !existsSync(path.real)
  const near = isMissing ? nearPaths(root, path).filter(({ real }) => existsSync(real)) : []
  const [only] = near
  if (!only) return { path, requested, note: '' }
  const names = near.map(({ display }) => spelledOut(display)).join(' or ')
  if (near.length > 1) throw new Error(`${path.display} does not exist. Did you mean ${names}?`)
  return { path: only, requested: only.real, note: `(The name on disk is ${names}.)\n` }
}

export function notFound(path: ResolvedPath): Error {
  const stemOf = (file: string) => looksOf(parse(file).name).toLowerCase().replace(/[ _-]/g, '')
  const stem = stemOf(path.real)
  const siblings = path.isInside ? namesIn(parse(path.real).dir) : []
  const similar = siblings.filter((name) => stemOf(name) === stem).slice(0, 5)
  const hint = similar.length > 0 ? ` Its folder has ${similar.map(spelledOut).join(', ')}.` : ''
  return new Error(`${path.display} does not exist.${hint}`)
}
