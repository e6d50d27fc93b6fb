import { useTranslation } from 'react-i18next'
import { runCommand, useCommand } from '../../state/commands.ts'
import { useConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { prefer, usePreference } from '../../state/preferences.ts'
import { closeSidePane, useSidePane } from '../../state/side-pane.ts'
import { lazyComponent } from '../../ui/lazy.ts'
import { ConversationView } from '../chat/ConversationView.tsx'
import { FileTree } from '../files/FileTree.tsx'
import { toggleTerminal, useTerminalTabs } from '../terminal/tabs.ts'
import { Boundary } from './Boundary.tsx'
import { Header } from './Header.tsx'
import { SidePane } from './SidePane.tsx'
import { Split } from './Split.tsx'

const FileViewer = lazyComponent(async () => (await import('../files/FileViewer.tsx')).FileViewer)
const TerminalPane = lazyComponent(
  async () => (await import('../terminal/TerminalPane.tsx')).TerminalPane,
)

/** The terminal gives way to a prompt, so that what is being approved stays in view. */
const roomForPrompt = () => Math.min(480, window.innerHeight - 150)

function usualWidthOf(pane: 'side' | 'files-with-viewer' | 'files'): number {
  if (pane === 'files') return Math.min(264, window.innerWidth * 0.28)
  return window.innerWidth * (pane === 'side' ? 0.46 : 0.38)
}

interface Place {
  folder: string
  conversationId: string
}

interface FolderViewProps extends Place {
  showsSidebar: boolean
  hasRoomForFiles: boolean
}

/** The tree, with the viewer under it while a file is open. */
function Files({ folder, conversationId }: Place) {
  const { t } = useTranslation('desktop')
  const file = useDesktop((state) => state.file)
  const closeFile = useDesktop((state) => state.closeFile)
  const viewer = file && (
    <Boundary key={file.path}>
      <FileViewer folder={folder} path={file.path} line={file.line} onClose={closeFile} />
    </Boundary>
  )
  return (
    <section className="files-pane" aria-label={t('files')}>
      <Split
        name="viewer"
        label={t('panes.viewer')}
        side="bottom"
        size={{ usual: window.innerHeight * 0.62, least: 140, leastOfRest: 100 }}
        pane={viewer}
      >
        <Boundary key={folder}>
          <FileTree folder={folder} conversationId={conversationId} />
        </Boundary>
      </Split>
    </section>
  )
}

export function FolderView({ showsSidebar, hasRoomForFiles, ...place }: FolderViewProps) {
  const { t } = useTranslation(['desktop', 'review'])
  const hasFile = useDesktop((state) => state.file !== null)
  const sidePane = useSidePane((state) => state.kind)
  const showsFiles = (usePreference('showsFiles') || hasFile) && hasRoomForFiles && !sidePane
  const showsTerminal = useTerminalTabs((state) => state[place.folder]?.isShown ?? false)

  const isAsking = useConversation(
    place.conversationId,
    ({ status }) => status.approvals.length > 0,
  )

  useCommand('toggle-terminal', () => toggleTerminal(place.folder))
  useCommand('toggle-files', () => {
    if (!hasRoomForFiles) runCommand('toggle-sidebar')
    closeSidePane()
    if (showsFiles) useDesktop.getState().closeFile()
    prefer({ showsFiles: !showsFiles })
  })

  const rightPane = sidePane ? 'side' : hasFile ? 'files-with-viewer' : 'files'
  const terminal = showsTerminal && (
    <Boundary>
      <TerminalPane {...place} />
    </Boundary>
  )
  return (
    <div className="folder-view">
      <Header
        {...place}
        shown={{
          sidebar: showsSidebar,
          files: showsFiles,
          terminal: showsTerminal,
          review: sidePane === 'review',
        }}
      />
      <Split
        name={rightPane}
        label={t(sidePane ? 'review:sidePane' : 'panes.files')}
        side="right"
        size={{ usual: usualWidthOf(rightPane), least: sidePane ? 300 : 180, leastOfRest: 360 }}
        pane={
          sidePane ? <SidePane kind={sidePane} {...place} /> : showsFiles && <Files {...place} />
        }
      >
        <Split
          name="terminal"
          label={t('panes.terminal')}
          side="bottom"
          size={{
            usual: window.innerHeight * 0.3,
            least: 100,
            leastOfRest: isAsking ? roomForPrompt() : 240,
          }}
          pane={terminal}
        >
          <Boundary key={place.conversationId}>
            <ConversationView conversationId={place.conversationId} />
          </Boundary>
        </Split>
      </Split>
    </div>
  )
}
