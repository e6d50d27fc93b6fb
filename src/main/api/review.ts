import type { Handlers } from '../../shared/api/channel.ts'
import type { reviewRequests, ReviewView } from '../../shared/api/review.ts'
import { type FileRef, MAX_REVIEWED_FILES } from '../../shared/review.ts'
import { orUndefined } from '../files/stat.ts'
import { decodeText } from '../files/text/text.ts'
import { branchStatus } from '../folder/git-branch.ts'
import type { Git } from '../folder/git.ts'
import type { Engine } from '../session/engine.ts'
import { commit } from '../session/review/commit.ts'
import { draftMessage } from '../session/review/draft.ts'
import { pullRequest, push } from '../session/review/publish.ts'
import { revert } from '../session/review/revert.ts'
import type { Place } from '../session/review/run.ts'
import { bytesOf, isSameContent, type Sides } from '../session/review/sides.ts'
import { untilNone } from '../folder/pacer.ts'
import { gitOf, sourceOf } from '../session/review/source.ts'
import { bringBack } from '../session/worktrees/bring-back.ts'
import { leftoversOf, removeWorktree } from '../session/worktrees/remove.ts'
import { Worktree } from '../session/worktrees/worktree.ts'
import { diffSides } from '../undo/side-diff.ts'
import type { Side } from '../undo/state.ts'

/** About a screenful. */
const FIRST_DIFFS = 3

async function linesOf(side: Side): Promise<string[]> {
  const decoded = side?.bytes && (await decodeText(bytesOf(side)!))
  return decoded?.text ? decoded.text.replace(/\n$/, '').split('\n') : []
}

const diffOf = async ({ path }: FileRef, sides: Sides) => ({
  ...(await diffSides(path, sides)),
  lineCount: (await linesOf(sides[1])).length,
})

export function reviewHandlers(engine: Engine): Handlers<typeof reviewRequests> {
  const worktreeOf = (id: string) =>
    new Worktree(engine.services.dataDir, engine.conversation(id).summary)
  const worktreeIfAny = (id: string) => orUndefined(() => worktreeOf(id))
  const source = ({ conversationId: id, ...view }: ReviewView) =>
    sourceOf(engine.conversation(id), view, worktreeIfAny(id))
  const sidesOf = async (view: ReviewView, file: FileRef) => (await source(view).sides([file]))[0]!

  function publish<T>(id: string, step: (git: Git, place: Place) => Promise<T>): Promise<T> {
    const conversation = engine.conversation(id)
    const place = { root: conversation.project.folder.root, sandbox: engine.sandbox }
    return conversation.whileIdle(async (signal) =>
      step(await gitOf(conversation), { ...place, signal }),
    )
  }

  return {
    async 'review:files'({ withDiffs, ...view }) {
      const changes = source(view)
      const review = await changes.list()
      if (withDiffs) {
        const first = review.files.slice(0, FIRST_DIFFS)
        // A file that cannot be read says so when its own diff is asked for.
        const sides = await changes.sides(first).catch(() => [])
        review.diffs = await Promise.all(sides.map((each, at) => diffOf(first[at]!, each)))
      }
      if (review.files.length <= MAX_REVIEWED_FILES) return review
      return { ...review, files: review.files.slice(0, MAX_REVIEWED_FILES), gap: 'too-many' }
    },
    async 'review:unshown'({ files, ...view }) {
      const { files: listed } = await source(view).list()
      const byPath = new Map(listed.map((file) => [file.path, file]))
      const pairs = files.filter(
        ({ path, renamedFrom }) =>
          byPath.has(path) && byPath.get(path)!.renamedFrom === renamedFrom,
      )
      const [shown, committed] = await Promise.all([
        source(view).sides(pairs),
        source({ ...view, scope: 'uncommitted' }).sides(pairs),
      ])
      const differs = (at: number) =>
        shown[at]!.some(
          (side, which) => side?.bytes !== null && !isSameContent(side, committed[at]![which]!),
        )
      return pairs.filter((_, at) => differs(at)).map(({ path }) => path)
    },
    async 'review:counts'({ files, ...view }) {
      const counts = []
      for (const sides of await source(view).sides(files)) {
        const lines = (await diffSides('', sides)).hunks.flatMap((hunk) => hunk.lines)
        const count = (sign: string) => lines.filter((line) => line[0] === sign).length
        counts.push({ added: count('+'), removed: count('-') })
      }
      return counts
    },
    'review:diff': async ({ file, ...view }) => diffOf(file, await sidesOf(view, file)),
    'review:lines': async ({ file, ...view }) => linesOf((await sidesOf(view, file))[1]),
    'review:revert': ({ file, hunk, ...view }) =>
      revert(engine.conversation(view.conversationId), source(view), file, hunk),
    'git:commit': ({ conversationId, files, message }) =>
      commit(engine.conversation(conversationId), engine.sandbox, files, message),
    'git:draft': ({ conversationId, files }) =>
      draftMessage(engine.conversation(conversationId), files),
    'git:push': ({ conversationId }) => publish(conversationId, push),
    'git:pull-request': ({ conversationId }) => publish(conversationId, pullRequest),
    'worktree:bring-back': ({ conversationId }) =>
      bringBack(engine, engine.conversation(conversationId)),
    'worktree:leftovers': ({ conversationId }) => leftoversOf(worktreeOf(conversationId)),
    async 'worktree:remove'({ conversationId, accepted }) {
      await removeWorktree(engine, worktreeOf(conversationId), accepted)
      return engine.conversation(conversationId).summary
    },
    async 'git:branch'({ conversationId }) {
      try {
        const conversation = engine.conversation(conversationId)
        // The model waits for a search, and nobody for this.
        const searchesOver = () => untilNone(conversation.project.folder.index.searches)
        const opened = await searchesOver().then(() => gitOf(conversation))
        const git: Git = (args) => searchesOver().then(() => opened(args))
        return await branchStatus(
          git,
          await worktreeIfAny(conversationId)
            ?.base(git)
            .catch(() => undefined),
        )
      } catch {
        return null // without git, or in a repository that it refuses, there is no branch to show
      }
    },
  }
}
