import {
  ChevronDown,
  ChevronRight,
  Ellipsis,
  FolderMinus,
  GitBranch,
  SquarePen,
} from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ConversationSummary } from '../../../shared/conversation.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { baseName } from '../../ui/format.ts'
import { Menu } from '../../ui/Menu.tsx'
import { ConversationRow } from './ConversationRow.tsx'
import { removeFolder } from './remove-folder.ts'

const FIRST_ROWS = 8
const MORE_ROWS = 50

interface FolderGroupProps {
  folder: string
  conversations: ConversationSummary[]
  shownId: string | null
}

export function FolderGroup({ folder, conversations, shownId }: FolderGroupProps) {
  const { t } = useTranslation('desktop')
  const newConversation = useDesktop((state) => state.newConversation)
  const [limit, setLimit] = useState(FIRST_ROWS)
  const name = baseName(folder)
  const isOpen = limit > 0
  const Chevron = isOpen ? ChevronDown : ChevronRight
  // One that is at work, waits for the person or is on screen is never folded away.
  const rows = conversations.filter(
    ({ id, activity }, index) => index < limit || activity !== 'idle' || id === shownId,
  )
  const items = [
    {
      id: 'new',
      label: t('commands.new-conversation'),
      icon: SquarePen,
      onAction: () => newConversation({ folder }),
    },
    {
      id: 'worktree',
      label: t('commands.new-worktree'),
      icon: GitBranch,
      onAction: () => newConversation({ folder, inWorktree: true }),
    },
    {
      id: 'remove',
      label: t('removeFolder', { ns: 'chat' }),
      icon: FolderMinus,
      onAction: () => removeFolder(folder),
    },
  ]

  return (
    <div className="folder-group" role="group" aria-label={name}>
      <div className="row folder-row">
        <button
          className="row-main"
          title={folder}
          aria-expanded={isOpen}
          onClick={() => setLimit(isOpen ? 0 : FIRST_ROWS)}
        >
          <Chevron size={14} aria-hidden />
          <span className="truncate">{name}</span>
        </button>
        <Menu
          items={items}
          trigger={
            <IconButton icon={Ellipsis} className="row-action" label={t('sidebar.folderActions')} />
          }
        />
      </div>
      <ul className="rows">
        {rows.map((conversation) => (
          <ConversationRow
            key={conversation.id}
            conversation={conversation}
            isShown={conversation.id === shownId}
          />
        ))}
      </ul>
      {isOpen && rows.length < conversations.length && (
        <div className="row more-row">
          <button className="row-main" onClick={() => setLimit(limit + MORE_ROWS)}>
            {t('sidebar.more', { number: conversations.length - rows.length })}
          </button>
        </div>
      )}
    </div>
  )
}
