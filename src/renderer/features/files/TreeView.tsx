import {
  type KeyboardEvent,
  type MouseEvent,
  type RefObject,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react'
import { useTranslation } from 'react-i18next'
import { isDirectory, type Row, type Rows } from './rows.ts'
import { effectOfKey, rowByPrefix } from './tree-keys.ts'
import { ROW_HEIGHT, TreeRow } from './TreeRow.tsx'
import type { Marks } from './use-marks.ts'

const SPARE_ROWS = 12
const TYPING_MS = 700

interface TreeViewProps {
  ref: RefObject<HTMLDivElement | null>
  rows: Rows
  expanded: ReadonlySet<string>
  /** Where the keyboard is. */
  activePath: string | undefined
  /** What the viewer shows. */
  openPath: string | undefined
  marksOf: (path: string) => Marks
  onMove: (path: string) => void
  onActivate: (row: Row) => void
  onMenu: (row: Row, element: HTMLElement) => void
}

/** Draws only the rows in view. Focus stays on the tree itself, so scrolling never loses it. */
export function TreeView(props: TreeViewProps) {
  const { ref, rows, expanded, activePath, openPath, marksOf, onMove, onActivate, onMenu } = props
  const { t } = useTranslation('files')
  const id = useId()
  const [topRow, setTopRow] = useState(0)
  const [page, setPage] = useState(0)
  const typed = useRef({ text: '', at: 0 })
  const found = useMemo(() => rows.indexOf(activePath ?? ''), [rows, activePath])
  const active = Math.max(found, 0)
  const elementOf = (index: number) => document.getElementById(`${id}-${index}`)

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setPage(Math.floor((entry?.contentRect.height ?? 0) / ROW_HEIGHT)),
    )
    if (ref.current) observer.observe(ref.current)
    return () => observer.disconnect()
  }, [ref])

  // Only when the keyboard moves or its row appears: files that come and go must not scroll the tree.
  const reveal = useEffectEvent(() => elementOf(active)?.scrollIntoView({ block: 'nearest' }))
  const shownPath = found === -1 ? undefined : activePath
  useEffect(() => {
    if (shownPath !== undefined) reveal()
  }, [shownPath])

  function moveTo(index: number) {
    const row = rows.at(Math.min(Math.max(index, 0), rows.length - 1))
    if (row) onMove(row.path)
  }

  function handleKey(event: KeyboardEvent) {
    const row = rows.at(active)
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return
    const isExpanded = expanded.has(row.path)
    const effect = effectOfKey(event.key, { rows, at: active, isExpanded, page })
    if (effect) event.preventDefault()
    if (effect === 'activate') onActivate(row)
    else if (effect) moveTo(effect.moveTo)
    else if (event.key.length === 1) {
      const earlier = event.timeStamp - typed.current.at < TYPING_MS ? typed.current.text : ''
      typed.current = { text: earlier + event.key.toLowerCase(), at: event.timeStamp }
      const next = rowByPrefix(rows, active, typed.current.text)
      if (next !== -1) moveTo(next)
    }
  }

  const indexUnder = ({ target }: MouseEvent): number | undefined => {
    const index = (target as HTMLElement).closest<HTMLElement>('[data-index]')?.dataset.index
    return index === undefined ? undefined : Number(index)
  }

  function handleClick(event: MouseEvent) {
    const row = rows.at(indexUnder(event) ?? -1)
    // The second click of a double click would close the folder that the first one opened.
    if (row && !(event.detail === 2 && isDirectory(row))) onActivate(row)
  }

  function handleMenu(event: MouseEvent) {
    const index = indexUnder(event) ?? active
    const [row, element] = [rows.at(index), elementOf(index)]
    event.preventDefault()
    if (row && element) onMenu(row, element)
  }

  const first = Math.max(0, topRow - SPARE_ROWS)
  const inView = Array.from({ length: page + 2 * SPARE_ROWS }, (_, offset) => first + offset)
  const drawn = [...new Set([...inView, active])].sort((a, b) => a - b)
  return (
    <div
      ref={ref}
      role="tree"
      aria-label={t('title')}
      aria-activedescendant={rows.length > 0 ? `${id}-${active}` : undefined}
      tabIndex={0}
      className="tree"
      onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
      onKeyDown={handleKey}
      onClick={handleClick}
      onContextMenu={handleMenu}
    >
      <div role="none" className="tree-rows" style={{ height: rows.length * ROW_HEIGHT }}>
        {drawn.map((index) => {
          const row = rows.at(index)
          return (
            row && (
              <TreeRow
                key={row.path}
                id={`${id}-${index}`}
                row={row}
                index={index}
                isActive={index === active}
                isOpen={row.path === openPath}
                isExpanded={expanded.has(row.path)}
                {...marksOf(row.path)}
              />
            )
          )
        })}
      </div>
    </div>
  )
}
