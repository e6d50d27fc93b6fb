// What the person has noted during a review. It outlasts the pane and a restart.
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { fenced } from '../../../shared/fenced.ts'
import { subscribe } from '../../bridge.ts'

export interface Comment {
  id: string
  path: string
  line: number
  /** Whether the line was removed, and so has its number from the earlier side. */
  isRemoved: boolean
  /** The line as it read. */
  code: string
  text: string
}

export interface Notes {
  comments: Comment[]
  /** By scope and path, the stamp of the change that was viewed. */
  viewed: Record<string, string>
  commitMessage: string
}

const NONE: Notes = { comments: [], viewed: {}, commitMessage: '' }

const useAll = create(persist((): Record<string, Notes> => ({}), { name: 'review', version: 1 }))

export const useNotes = <Part>(conversationId: string, select: (notes: Notes) => Part): Part =>
  useAll((all) => select(all[conversationId] ?? NONE))

export function changeNotes(conversationId: string, change: (notes: Notes) => Partial<Notes>) {
  const notes = useAll.getState()[conversationId] ?? NONE
  useAll.setState({ [conversationId]: { ...notes, ...change(notes) } })
}

subscribe('conversation:deleted', ({ conversationId }) =>
  useAll.setState(({ [conversationId]: _deleted, ...rest }) => rest, true),
)

/** All comments as one message, in the order of the code. */
export function messageOf(comments: Comment[], intro: string, removed: string): string {
  const passages = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, isRemoved, code, text }) =>
      [`${path}:${line}${isRemoved ? ` ${removed}` : ''}`, fenced(code), text.trim()].join('\n'),
    )
  return [intro, ...passages].join('\n\n')
}
