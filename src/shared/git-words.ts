// A change of a repository in sentences: what was done, or what taking it back would do.
import { type Checkout, type Commit, type GitChange, shortHash } from './git-changes.ts'
import { type Phrase, phrase } from './phrase.ts'

export type Tense = 'done' | 'back'

const SHOWN = 5

const placeOf = ({ branch, hash = '' }: Checkout): string => branch ?? shortHash(hash)

export function sentencesOf(change: GitChange, tense: Tense): Phrase[] {
  const { commits, dropped, refs, switched, stash, operation, indexed } = change
  const say = (key: string, params?: Phrase['params']) => phrase(`git:${tense}.${key}`, params)
  const some = (lines: Phrase[], total = lines.length): Phrase[] =>
    total > SHOWN ? [...lines.slice(0, SHOWN), phrase('git:more', { count: total - SHOWN })] : lines
  const commit = (key: string, { hash, subject, branch }: Commit) =>
    say(branch ? `${key}On` : key, { hash: shortHash(hash), subject, branch: branch ?? '' })

  // A branch that only took on the commits above needs no line of its own.
  const unexplained = refs.filter(
    ({ type, name, from, to }) =>
      !(type === 'branch' && from && commits.some((c) => c.hash === to && c.branch === name)),
  )
  const refLines = unexplained.map(({ type, name, from, to }) => {
    const hash = shortHash((tense === 'done' ? to : from) ?? '')
    return say(`${type}${from ? (to ? 'Moved' : 'Deleted') : 'Created'}`, { name, hash })
  })
  const lines = [
    ...some(
      commits.map((each) => commit('commit', each)),
      change.commitCount,
    ),
    ...some(
      dropped.map((each) => commit('dropped', each)),
      change.droppedCount,
    ),
    ...some(refLines, refLines.length + change.refCount - refs.length),
    ...some((stash?.added ?? []).map((message) => say('stashAdded', { message }))),
    ...some((stash?.removed ?? []).map((message) => say('stashRemoved', { message }))),
  ]
  if (switched)
    lines.push(say('switched', { from: placeOf(switched.from), to: placeOf(switched.to) }))
  if (operation) {
    const { from, to } = operation
    const key = from === to ? 'operationWentOn' : to ? 'operationBegun' : 'operationEnded'
    lines.push(say(key, { name: `git ${to ?? from}` }))
  }
  if (lines.length === 0 && indexed > 0) lines.push(say('indexed', { count: indexed }))
  return lines
}
