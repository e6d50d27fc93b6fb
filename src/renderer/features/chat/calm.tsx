import { createContext, type ReactNode, use, useEffect, useState } from 'react'
import { useConversation } from '../../state/conversations.ts'
import { useChat } from './chat-context.ts'

/** Longer than the gap between two updates from an agent that takes steps without pause. */
const CALM_MS = 400

const CalmThrough = createContext(Infinity)

/** Notes the last entry that the conversation has rested on for a moment. */
export function CalmProvider({ children }: { children: ReactNode }) {
  const last = useConversation(useChat().conversationId, ({ entries }) => entries.at(-1)?.seq) ?? 0
  const [through, setThrough] = useState(last)
  useEffect(() => {
    const timer = setTimeout(() => setThrough(last), CALM_MS)
    return () => clearTimeout(timer)
  }, [last])
  return <CalmThrough value={through}>{children}</CalmThrough>
}

/** False while entries rush past: a diff that nobody could read is not worth drawing yet. */
export const useIsCalmAt = (seq: number): boolean => seq <= use(CalmThrough)
