import { useState, useSyncExternalStore } from 'react'
import { useTranslation } from 'react-i18next'
import { runCommand, useCommand } from '../../state/commands.ts'
import { useDesktop } from '../../state/desktop.ts'
import { prefer, usePreference } from '../../state/preferences.ts'
import { useConversationList, useSummary } from '../sidebar/conversation-list.ts'
import { SEARCH_FIELD_ID, Sidebar } from '../sidebar/Sidebar.tsx'
import { FolderView } from './FolderView.tsx'
import { Split } from './Split.tsx'
import { StartScreen } from './StartScreen.tsx'

const narrow = matchMedia('(max-width: 959px)')

function watchWidth(onChange: () => void) {
  narrow.addEventListener('change', onChange)
  return () => narrow.removeEventListener('change', onChange)
}

/** A narrow window puts the sidebar away until it is asked for, and does not remember that. */
function useSidebar(isCramped: boolean): boolean {
  const isPreferred = usePreference('showsSidebar')
  const [isAskedFor, setAskedFor] = useState(false)
  useCommand('toggle-sidebar', () =>
    isCramped ? setAskedFor(!isAskedFor) : prefer({ showsSidebar: !isPreferred }),
  )
  return isCramped ? isAskedFor : isPreferred
}

export function Workbench() {
  const { t } = useTranslation('desktop')
  const folder = useDesktop((state) => state.folder)
  const conversationId = useDesktop((state) => state.conversationId)
  const isNarrow = useSyncExternalStore(watchWidth, () => narrow.matches)
  const showsSidebar = useSidebar(isNarrow) || !folder

  const worktreeOf = useSummary(conversationId ?? '')?.worktreeOf
  useCommand('new-conversation', () =>
    useDesktop.getState().newConversation({ folder: worktreeOf }),
  )
  useCommand('search', () => {
    if (!showsSidebar) runCommand('toggle-sidebar')
    requestAnimationFrame(() => document.getElementById(SEARCH_FIELD_ID)?.focus())
  })
  useConversationList()

  return (
    <main className="pane">
      <Split
        name="sidebar"
        label={t('panes.sidebar')}
        side="left"
        size={{ usual: 248, least: 180, leastOfRest: 420 }}
        pane={showsSidebar && <Sidebar />}
      >
        {folder && conversationId ? (
          <FolderView
            folder={folder}
            conversationId={conversationId}
            showsSidebar={showsSidebar}
            hasRoomForFiles={!(isNarrow && showsSidebar)}
          />
        ) : (
          <StartScreen />
        )}
      </Split>
    </main>
  )
}
