import { ChevronsDownUp } from 'lucide-react'
import { type KeyboardEvent, useMemo, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { ancestorsOf } from '../../../shared/files.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { RowMenu } from './RowMenu.tsx'
import { isDirectory, type Row, Rows } from './rows.ts'
import { TreeView } from './TreeView.tsx'
import { useFoundFiles } from './live-files.ts'
import { useListings } from './use-listings.ts'
import { useMarks } from './use-marks.ts'
import './files.css'

interface FileTreeProps {
  folder: string
  conversationId: string
}

function FolderTree({ folder, conversationId }: FileTreeProps) {
  const { t } = useTranslation('files')
  const tree = useRef<HTMLDivElement>(null)
  const [filter, setFilter] = useState('')
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set())
  const [activePath, setActivePath] = useState<string>()
  const [menu, setMenu] = useState<{ row: Row; element: HTMLElement }>()
  const listings = useListings(folder, expanded)
  const found = useFoundFiles(folder, filter.trim())
  const marksOf = useMarks(folder, conversationId)
  const rows = useMemo(
    () => (found ? Rows.of(found) : new Rows(listings, expanded)),
    [found, listings, expanded],
  )

  // The tree follows the viewer, wherever the file was opened from.
  const openPath = useDesktop(({ file }) => file?.path)
  const [followed, setFollowed] = useState<string>()
  if (openPath !== followed) {
    setFollowed(openPath)
    if (openPath !== undefined) {
      setExpanded(expanded.union(new Set(ancestorsOf(openPath))))
      setActivePath(openPath)
    }
  }

  function activate(row: Row) {
    setActivePath(row.path)
    if (isDirectory(row)) setExpanded(expanded.symmetricDifference(new Set([row.path])))
    else useDesktop.getState().openFile(row.path)
  }

  function changeFilter(text: string) {
    setFilter(text)
    setActivePath(text === '' ? openPath : undefined)
    tree.current?.scrollTo({ top: 0 })
  }

  function handleFilterKey(event: KeyboardEvent) {
    if (event.key === 'ArrowDown') tree.current?.focus()
    else if (event.key === 'Escape' && filter !== '') changeFilter('')
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div className="files">
      <div className="files-bar">
        <TextField
          label={t('filter')}
          placeholder={t('filter')}
          isLabelHidden
          spellCheck={false}
          value={filter}
          onChange={changeFilter}
          onKeyDown={handleFilterKey}
          onSubmit={() => found?.[0] && useDesktop.getState().openFile(found[0])}
        />
        <IconButton
          icon={ChevronsDownUp}
          label={t('collapseAll')}
          onPress={() => setExpanded(new Set())}
        />
      </div>
      {rows.length === 0 && listings.has('') && (
        <p className="files-note">{t(found ? 'noMatch' : 'empty')}</p>
      )}
      <TreeView
        ref={tree}
        rows={rows}
        expanded={expanded}
        activePath={activePath}
        openPath={openPath}
        marksOf={marksOf}
        onMove={setActivePath}
        onActivate={activate}
        onMenu={(row, element) => {
          setActivePath(row.path)
          setMenu({ row, element })
        }}
      />
      {menu && <RowMenu folder={folder} {...menu} onClose={() => setMenu(undefined)} />}
    </div>
  )
}

export const FileTree = (props: FileTreeProps) => <FolderTree key={props.folder} {...props} />
