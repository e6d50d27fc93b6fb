import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { runCommand, useCommand } from '../../state/commands.ts'
import { IconButton } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useChat } from './chat-context.ts'
import { type Found, Search } from './find.ts'
import type { Row } from './rows.ts'

/** The window has only the start of a long result, and a search needs all of it. */
function useWholeResults(rows: readonly Row[]): ReadonlyMap<Row, string> {
  const { conversationId } = useChat()
  const asked = useRef(new WeakSet<Row>())
  const [wholes, setWholes] = useState(new Map<Row, string>())
  useEffect(() => {
    const loads = rows.flatMap((row) => {
      if (row.type !== 'call' || !row.result?.fullLength || asked.current.has(row)) return []
      asked.current.add(row)
      const loading = request('conversation:result', { conversationId, seq: row.result.seq })
      return loading.then((text) => [row, text] as const)
    })
    if (loads.length === 0) return
    Promise.all(loads).then(
      (loaded) => setWholes((earlier) => new Map([...earlier, ...loaded])),
      showError,
    )
  }, [rows, conversationId])
  return wholes
}

interface Props {
  rows: readonly Row[]
  onFound: (found: Found | undefined) => void
  onClose: () => void
}

export function FindBar({ rows, onFound, onClose }: Props) {
  const { t } = useTranslation(['chat', 'common'])
  const input = useRef<HTMLInputElement>(null)
  const [query, setQuery] = useState('')
  const [position, setPosition] = useState(0)
  const wholeResults = useWholeResults(rows)
  const search = useMemo(() => new Search(query, wholeResults), [query, wholeResults])
  const total = search.total(rows)
  const { row, occurrence, wholeResult } = search.at(rows, position) ?? {}

  useCommand('find', () => input.current?.select())
  useEffect(
    () => onFound(row === undefined ? undefined : { row, query, occurrence, wholeResult }),
    [row, query, occurrence, wholeResult, onFound],
  )

  function close() {
    onFound(undefined)
    onClose()
    runCommand('focus-composer')
  }

  const step = (by: number) => setPosition((position + by + total) % total || 0)
  return (
    <search className="chat-find" aria-label={t('find.label')}>
      <TextField
        ref={input}
        label={t('find.label')}
        placeholder={t('find.label')}
        isLabelHidden
        autoFocus
        value={query}
        onChange={(text) => {
          setQuery(text)
          setPosition(0)
        }}
        onKeyDown={({ key, shiftKey }) => {
          if (key === 'Enter') step(shiftKey ? -1 : 1)
          if (key === 'Escape') close()
        }}
      />
      <span role="status">
        {query && t('find.position', { position: Math.min(position + 1, total), total })}
      </span>
      <IconButton icon={ChevronUp} label={t('find.previous')} onPress={() => step(-1)} />
      <IconButton icon={ChevronDown} label={t('find.next')} onPress={() => step(1)} />
      <IconButton icon={X} label={t('common:close')} onPress={close} />
    </search>
  )
}
