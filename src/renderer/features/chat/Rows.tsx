import { memo, useEffect, useMemo, useRef, useState } from 'react'
import { useConversation } from '../../state/conversations.ts'
import { LazyBlock } from '../../ui/LazyBlock.tsx'
import { useIsIdle } from './chat-context.ts'
import type { Found } from './find.ts'
import { type Layout, type Row, RowBuilder } from './rows.ts'
import { RowView } from './RowView.tsx'
import { showFound } from './show-found.ts'
import { foldSteps, type Item, unfolded } from './steps.ts'
import { StepsFold } from './StepsFold.tsx'

const ROWS_PER_BLOCK = 20
const ROW_HEIGHT = 70
/** Up to this many rows are wholly in the page. */
const MAX_EAGER_ROWS = 100

export function useLayout(conversationId: string): Layout {
  const [builder] = useState(() => new RowBuilder())
  const entries = useConversation(conversationId, (snapshot) => snapshot.entries)
  return useMemo(() => builder.layOut(entries ?? []), [builder, entries])
}

const isSameItem = (a: Item, b: Item | undefined): boolean =>
  a.start === b?.start &&
  a.isFolded === b.isFolded &&
  a.isBrief === b.isBrief &&
  a.rows.length === b.rows.length &&
  a.rows.every((row, offset) => row === b.rows[offset])

const holds = ({ start, rows }: Item, found: Found | undefined): boolean =>
  found !== undefined && found.row >= start && found.row < start + rows.length

function ItemRow({ item, found }: { item: Item; found: Found | undefined }) {
  const { start, rows, isFolded, isBrief } = item
  const element = useRef<HTMLDivElement>(null)
  useEffect(
    () => (found && element.current ? showFound(element.current, found) : undefined),
    [found],
  )
  if (isFolded) {
    return (
      <StepsFold rows={rows} openFor={found}>
        {() => <Items items={unfolded(rows, start)} found={found} />}
      </StepsFold>
    )
  }
  return (
    <div
      ref={element}
      className="chat-row"
      data-type={rows[0]!.type}
      data-brief={isBrief || undefined}
      data-revealed={(found && !found.query) || undefined}
    >
      <RowView row={rows[0]!} found={found} />
    </div>
  )
}

const ItemView = memo(ItemRow, (a, b) => a.found === b.found && isSameItem(a.item, b.item))

interface BlockProps {
  items: Item[]
  isPinned: boolean
  found: Found | undefined
}

const Block = memo(
  ({ items, isPinned, found }: BlockProps) => (
    <LazyBlock estimate={items.length * ROW_HEIGHT} isPinned={isPinned || found !== undefined}>
      {() =>
        items.map((item) => (
          <ItemView
            key={`${item.start} ${item.rows[0]!.seq}`}
            item={item}
            found={holds(item, found) ? found : undefined}
          />
        ))
      }
    </LazyBlock>
  ),
  (a, b) =>
    a.isPinned === b.isPinned &&
    a.found === b.found &&
    a.items.length === b.items.length &&
    a.items.every((item, offset) => isSameItem(item, b.items[offset])),
)

/** Of a long list, only the end and what is near the view are drawn. */
function Items({ items, found }: { items: Item[]; found: Found | undefined }) {
  return Array.from({ length: Math.ceil(items.length / ROWS_PER_BLOCK) }, (_, block) => {
    const start = block * ROWS_PER_BLOCK
    const own = items.slice(start, start + ROWS_PER_BLOCK)
    return (
      <Block
        key={block}
        items={own}
        isPinned={items.length <= MAX_EAGER_ROWS || start + 2 * ROWS_PER_BLOCK > items.length}
        found={own.some((item) => holds(item, found)) ? found : undefined}
      />
    )
  })
}

/** Any number of rows, with their finished steps folded. */
export function Rows({ rows, found }: { rows: readonly Row[]; found?: Found }) {
  const isIdle = useIsIdle()
  const items = useMemo(() => foldSteps(rows, !isIdle), [rows, isIdle])
  return <Items items={items} found={found} />
}
