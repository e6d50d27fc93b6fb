import { memo, useEffect, useMemo, useRef, useState } from 'react'
import { useConversation } from '../../state/conversations.ts'
import { LazyBlock } from '../../ui/LazyBlock.tsx'
import type { Found } from './find.ts'
import { type Layout, type Row, RowBuilder } from './rows.ts'
import { RowView } from './RowView.tsx'
import { showFound } from './show-found.ts'

const ROWS_PER_BLOCK = 20
const ROW_HEIGHT = 70
/** Up to this many rows are wholly in the page. */
const MAX_EAGER_ROWS = 100

export function useLayout(conversationId: string): Layout {
  const [builder] = useState(() => new RowBuilder())
  const entries = useConversation(conversationId, (snapshot) => snapshot.entries)
  return useMemo(() => builder.layOut(entries ?? []), [builder, entries])
}

interface BlockProps {
  rows: readonly Row[]
  start: number
  isPinned: boolean
  found: Found | undefined
}

function RowBlock({ rows, start, isPinned, found }: BlockProps) {
  const foundElement = useRef<HTMLDivElement>(null)
  useEffect(
    () => (found && foundElement.current ? showFound(foundElement.current, found) : undefined),
    [found],
  )
  return (
    <LazyBlock estimate={rows.length * ROW_HEIGHT} isPinned={isPinned || found !== undefined}>
      {() =>
        rows.map((row, offset) => {
          const isFound = found?.row === start + offset
          return (
            <div
              key={`${offset} ${row.seq}`}
              ref={isFound ? foundElement : undefined}
              className="chat-row"
              data-type={row.type}
              data-revealed={(isFound && !found.query) || undefined}
            >
              <RowView row={row} found={isFound ? found : undefined} />
            </div>
          )
        })
      }
    </LazyBlock>
  )
}

const Block = memo(
  RowBlock,
  (a, b) =>
    a.isPinned === b.isPinned &&
    a.found === b.found &&
    a.rows.length === b.rows.length &&
    a.rows.every((row, offset) => row === b.rows[offset]),
)

/** Any number of rows. Of a long conversation, only the end and what is near the view are drawn. */
export function Rows({ rows, found }: { rows: readonly Row[]; found?: Found }) {
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_BLOCK) }, (_, block) => {
    const start = block * ROWS_PER_BLOCK
    return (
      <Block
        key={block}
        rows={rows.slice(start, start + ROWS_PER_BLOCK)}
        start={start}
        isPinned={rows.length <= MAX_EAGER_ROWS || start + 2 * ROWS_PER_BLOCK > rows.length}
        found={found && Math.floor(found.row / ROWS_PER_BLOCK) === block ? found : undefined}
      />
    )
  })
}
