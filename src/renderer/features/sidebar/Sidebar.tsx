import { Command, FolderOpen, Search, Settings, SquarePen } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useDesktop } from '../../state/desktop.ts'
import { useSettings } from '../../state/preferences.ts'
import { TextField } from '../../ui/TextField.tsx'
import { Seal } from '../frame/Seal.tsx'
import { CommandButton } from '../palette/CommandButton.tsx'
import { homeOf, useSummaries } from './conversation-list.ts'
import { FolderGroup } from './FolderGroup.tsx'
import { SearchResults } from './SearchResults.tsx'
import './sidebar.css'

export const SEARCH_FIELD_ID = 'conversation-search'

function Folders() {
  const summaries = useSummaries()
  const recentFolders = useSettings((state) => state.recentFolders)
  const removedFolders = useSettings((state) => state.removedFolders)
  const conversationId = useDesktop((state) => state.conversationId)
  // Ordered by their newest conversation, so that a click moves nothing under the pointer.
  const groups = Map.groupBy(summaries, homeOf)
  const folders = [...new Set([...groups.keys(), ...recentFolders])].filter(
    (folder) =>
      !removedFolders.includes(folder) ||
      groups.get(folder)?.some(({ activity }) => activity !== 'idle'),
  )
  return folders.map((folder) => (
    <FolderGroup
      key={folder}
      folder={folder}
      conversations={groups.get(folder) ?? []}
      shownId={conversationId}
    />
  ))
}

export function Sidebar() {
  const { t } = useTranslation('desktop')
  const [query, setQuery] = useState('')
  return (
    <nav className="sidebar" aria-label={t('sidebar.label')}>
      <div className="sidebar-top">
        <Seal size={22} />
        <span className="sidebar-name truncate">Countersign</span>
        <CommandButton command="new-conversation" icon={SquarePen} />
      </div>
      <div className="sidebar-search">
        <Search size={14} aria-hidden />
        <TextField
          id={SEARCH_FIELD_ID}
          type="search"
          label={t('commands.search')}
          placeholder={t('search', { ns: 'common' })}
          isLabelHidden
          value={query}
          onChange={setQuery}
        />
      </div>
      <div className="sidebar-list">
        {query.trim() ? <SearchResults query={query.trim()} /> : <Folders />}
      </div>
      <div className="sidebar-bottom">
        <CommandButton command="settings" icon={Settings} />
        <CommandButton command="palette" icon={Command} />
        <AddFolder />
      </div>
    </nav>
  )
}

/** The start screen has a button of its own. */
function AddFolder() {
  const hasFolder = useDesktop((state) => state.folder !== null)
  return hasFolder && <CommandButton command="open-folder" icon={FolderOpen} />
}
