import { useEffect, useMemo, useRef, useState } from 'react'
import { undoneIn } from '../../../shared/change-ids.ts'
import { ancestorsOf, type GitMark } from '../../../shared/files.ts'
import type { Entry } from '../../../shared/log.ts'
import { request } from '../../bridge.ts'
import { useConversation } from '../../state/conversations.ts'
import { useFolderChanges } from './folder-changes.ts'

const GIT_DELAY_MS = 300
/** The pause after a slow `git status`, as a multiple of its time. */
const GIT_REST = 5

export interface Marks {
  git?: GitMark
  isByAgent: boolean
}

/** What the conversation's calls changed and no undo took back. A string, so that it compares by value. */
function changedByAgent(entries: readonly Entry[]): string {
  const undone = undoneIn(entries)
  const paths = new Set<string>()
  for (const entry of entries) {
    if (entry.type !== 'result') continue
    for (const { id, files } of entry.changes ?? []) {
      if (!undone.has(id)) for (const { path } of files) paths.add(path)
    }
  }
  return [...paths].join('\0')
}

/** Git is asked only while the agent is not at work, so the two never compete. */
function useGitStatus(folder: string, isPaused: boolean): ReadonlyMap<string, GitMark> {
  const [status, setStatus] = useState<ReadonlyMap<string, GitMark>>(new Map())
  const [isStale, setStale] = useState(true)
  const [isAsking, setAsking] = useState(false)
  const lastDuration = useRef(0)

  useFolderChanges(folder, () => setStale(true))
  useEffect(() => {
    const markStale = () => setStale(true)
    window.addEventListener('focus', markStale)
    return () => window.removeEventListener('focus', markStale)
  }, [])

  useEffect(() => {
    if (!isStale || isPaused || isAsking) return undefined
    async function ask() {
      const startedAt = performance.now()
      setStale(false)
      setAsking(true)
      setStatus(new Map(await request('files:git-status', { folder }).catch(() => [])))
      lastDuration.current = performance.now() - startedAt
      setAsking(false)
    }
    const delay = Math.max(GIT_DELAY_MS, lastDuration.current * GIT_REST)
    const timer = setTimeout(() => void ask(), delay)
    return () => clearTimeout(timer)
  }, [folder, isStale, isPaused, isAsking])

  return status
}

/** A folder carries the marks of what it holds. */
export function useMarks(folder: string, conversationId: string): (path: string) => Marks {
  const isWorking = useConversation(conversationId, ({ status }) => status.activity === 'working')
  const entries = useConversation(conversationId, (snapshot) => snapshot.entries)
  const changed = useMemo(() => changedByAgent(entries ?? []), [entries])
  const status = useGitStatus(folder, isWorking ?? true)

  return useMemo(() => {
    const byAgent = new Set(changed.split('\0').flatMap((path) => [path, ...ancestorsOf(path)]))
    const holdsChanges = new Set([...status.keys()].flatMap(ancestorsOf))
    const gitMarkOf = (path: string): GitMark | undefined => {
      if (holdsChanges.has(path)) return 'modified'
      const isInUntracked = ['', ...ancestorsOf(path)].some((at) => status.get(at) === 'untracked')
      return isInUntracked ? 'untracked' : status.get(path)
    }
    return (path) => ({ git: gitMarkOf(path), isByAgent: byAgent.has(path) })
  }, [changed, status])
}
