import { Braces, Ellipsis, FileText, GitBranch, Pencil, Trash2 } from 'lucide-react'
import { memo } from 'react'
import { Link } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import type { ConversationSummary } from '../../../shared/conversation.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { formatTime } from '../../ui/format.ts'
import { Menu } from '../../ui/Menu.tsx'
import { exportConversation } from './conversation-list.ts'

interface ConversationRowProps {
  conversation: ConversationSummary
  isShown: boolean
}

export const ConversationRow = memo(({ conversation, isShown }: ConversationRowProps) => {
  const { t } = useTranslation('desktop')
  const { openDialog, selectConversation } = useDesktop.getState()
  const { id, activity, worktreeOf, updatedAt } = conversation
  const title = conversation.title || t('untitled')
  const mark = activity === 'compacting' ? 'working' : activity
  const items = [
    {
      id: 'rename',
      label: t('commands.rename'),
      icon: Pencil,
      onAction: () => openDialog({ name: 'rename', conversation }),
    },
    {
      id: 'markdown',
      label: t('commands.export-markdown'),
      icon: FileText,
      onAction: () => exportConversation(id, 'markdown'),
    },
    {
      id: 'json',
      label: t('commands.export-json'),
      icon: Braces,
      onAction: () => exportConversation(id, 'json'),
    },
    {
      id: 'delete',
      label: t('commands.delete'),
      icon: Trash2,
      isDanger: true,
      onAction: () => openDialog({ name: 'delete', conversation }),
    },
  ]

  return (
    <li className="row conversation-row">
      {/* A link, so that a title such as "Stop the server" is never taken for the Stop button. */}
      <Link
        className="row-main"
        aria-current={isShown ? 'page' : undefined}
        onPress={() => selectConversation(conversation)}
      >
        <span className="truncate" title={`${title}\n${formatTime(updatedAt)}`}>
          {title}
        </span>
        {worktreeOf && <GitBranch size={13} role="img" aria-label={t('sidebar.inWorktree')} />}
        {mark !== 'idle' && (
          <span
            className={`activity activity-${mark}`}
            role="img"
            aria-label={t(`sidebar.${mark}`)}
            title={t(`sidebar.${mark}`)}
          />
        )}
      </Link>
      <Menu
        items={items}
        trigger={
          <IconButton
            icon={Ellipsis}
            className="row-action"
            label={t('sidebar.conversationActions')}
          />
        }
      />
    </li>
  )
})
