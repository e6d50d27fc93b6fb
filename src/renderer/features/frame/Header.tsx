import { FileDiff, Globe, PanelLeft, PanelRight, ScrollText, SquareTerminal } from 'lucide-react'
import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { useCommand } from '../../state/commands.ts'
import { useDesktop } from '../../state/desktop.ts'
import { closeSidePane, useSidePane } from '../../state/side-pane.ts'
import { baseName } from '../../ui/format.ts'
import { useBrowserOpening } from '../browser/open.ts'
import { CommandButton } from '../palette/CommandButton.tsx'
import { BranchButton } from '../review/BranchButton.tsx'
import { openReview } from '../review/open.ts'
import { WorktreeButtons } from '../review/WorktreeButtons.tsx'
import { exportConversation, stepConversation, useSummary } from '../sidebar/conversation-list.ts'
import { CaptureProgress } from '../undo/CaptureProgress.tsx'

interface HeaderProps {
  folder: string
  conversationId: string
  shown: Record<'sidebar' | 'files' | 'terminal' | 'review', boolean>
}

function useConversationCommands(folder: string, conversationId: string) {
  const { newConversation, openDialog, openLedger } = useDesktop.getState()
  const conversation = useSummary(conversationId)
  const home = conversation?.worktreeOf ?? folder
  useCommand('new-worktree', () => newConversation({ folder: home, inWorktree: true }))
  useCommand('changes', () =>
    useSidePane.getState().kind === 'review' ? closeSidePane() : openReview({ conversationId }),
  )
  useCommand('ledger', openLedger)
  useCommand('next-conversation', () => stepConversation(1))
  useCommand('previous-conversation', () => stepConversation(-1))
  useCommand('rename', () => conversation && openDialog({ name: 'rename', conversation }))
  useCommand('delete', () => conversation && openDialog({ name: 'delete', conversation }))
  useCommand('export-markdown', () => exportConversation(conversationId, 'markdown'))
  useCommand('export-json', () => exportConversation(conversationId, 'json'))
}

export function Header({ folder, conversationId, shown }: HeaderProps) {
  const { t } = useTranslation('desktop')
  const conversation = useSummary(conversationId)
  const title = conversation?.title || t('untitled')
  const worktreeOf = conversation?.worktreeOf
  const place = worktreeOf ? t('worktreeOf', { name: baseName(worktreeOf) }) : baseName(folder)

  useConversationCommands(folder, conversationId)
  useBrowserOpening(conversationId)
  const showsBrowser = useSidePane(({ kind }) => kind === 'browser')

  useEffect(() => {
    document.title = `${place} – Countersign`
    return () => void (document.title = 'Countersign')
  }, [place])

  return (
    <header className="header">
      <CommandButton command="toggle-sidebar" icon={PanelLeft} isPressed={shown.sidebar} />
      <span className="header-place truncate" title={folder}>
        {place}
      </span>
      <h1 className="truncate">{title}</h1>

      <CaptureProgress folder={folder} />
      <BranchButton conversationId={conversationId} />
      {worktreeOf && <WorktreeButtons key={conversationId} conversationId={conversationId} />}
      <CommandButton command="changes" icon={FileDiff} isPressed={shown.review} />
      <CommandButton command="ledger" icon={ScrollText} />
      <span className="header-divider" />
      <CommandButton command="toggle-browser" icon={Globe} isPressed={showsBrowser} />
      <CommandButton command="toggle-terminal" icon={SquareTerminal} isPressed={shown.terminal} />
      <CommandButton command="toggle-files" icon={PanelRight} isPressed={shown.files} />
    </header>
  )
}
