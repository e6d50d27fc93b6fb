import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useCommand } from '../../state/commands.ts'
import { IconButton } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { type Row, searchableText } from './rows.ts'

export interface Found {
  row: number
  query?: string
}

/** Marks the query within a row, and brings the first mark, or else the row, into view. */
export function showFound(element: Element, query: string | undefined): () => void {
  const ranges: Range[] = []
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  for (let node = texts.nextNode(); node && query; node = texts.nextNode()) {
    for (const { index, 0: match } of node.textContent?.matchAll(
      new RegExp(RegExp.escape(query), 'giu'),
    ) ?? []) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + match.length)
      ranges.push(range)
    }
  }
  CSS.highlights.set('found', new Highlight(...ranges))
  ;(ranges[0]?.startContainer.parentElement ?? element).scrollIntoView({ block: 'center' })
  return () => void CSS.highlights.delete('found')
}

interface Props {
  rows: readonly Row[]
  onFound: (found: Found | undefined) => void
}

export function FindBar({ rows, onFound }: Props) {
  const { t } = useTranslation(['chat', 'common'])
  const input = useRef<HTMLInputElement>(null)
  const [query, setQuery] = useState<string>()
  const [position, setPosition] = useState(0)
  const matches = useMemo(() => {
    if (!query) return []
    const pattern = new RegExp(RegExp.escape(query), 'iu')
    return rows.flatMap((row, index) => (pattern.test(searchableText(row)) ? index : []))
  }, [rows, query])
  const row = matches[position]

  useCommand('find', () => {
    setQuery(query ?? '')
    input.current?.select()
  })
  useEffect(() => onFound(row === undefined ? undefined : { row, query }), [row, query, onFound])
  if (query === undefined) return null

  const step = (by: number) => setPosition((position + by + matches.length) % matches.length || 0)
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
          if (key === 'Escape') setQuery(undefined)
        }}
      />
      <span role="status">
        {query &&
          t('find.position', {
            position: Math.min(position + 1, matches.length),
            total: matches.length,
          })}
      </span>
      <IconButton icon={ChevronUp} label={t('find.previous')} onPress={() => step(-1)} />
      <IconButton icon={ChevronDown} label={t('find.next')} onPress={() => step(1)} />
      <IconButton icon={X} label={t('common:close')} onPress={() => setQuery(undefined)} />
    </search>
  )
}
