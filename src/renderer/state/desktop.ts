import { create } from 'zustand'
import type { ConversationSummary } from '../../shared/conversation.ts'
import type { ShownConversation } from '../../shared/api/desktop.ts'
import { TOUR_PROVIDER_ID } from '../../shared/tour.ts'
import { request } from '../bridge.ts'
import { i18next } from '../i18n.ts'
import { showError, showToast } from '../ui/Toasts.tsx'
import { peekConversation } from './conversations.ts'
import { closeSidePane } from './side-pane.ts'

export type SettingsSection =
  | 'providers'
  | 'spending'
  | 'rules'
  | 'extensions'
  | 'appearance'
  | 'language'
  | 'storage'

export type OpenDialog =
  | { name: 'settings'; section: SettingsSection }
  | { name: 'rename' | 'delete'; conversation: ConversationSummary }
  | { name: 'check' | 'ledger' | 'palette' | 'shortcuts' }

interface Desktop {
  folder: string | null
  conversationId: string | null
  /** The entry that a search hit asks the chat to scroll to. A new object for each request. */
  revealed: { conversationId: string; seq: number } | null
  /** What the viewer shows. */
  file: { path: string; line?: number } | null
  dialog: OpenDialog | null

  /** Puts a conversation, and so its folder, into the window. */
  show: (opened: ShownConversation | null) => void
  selectConversation: (summary: ConversationSummary, seq?: number) => void
  newConversation: (options?: { folder?: string; inWorktree?: boolean }) => void
  /** Takes the tour's folder off the sidebar too. */
  leaveTour: () => void
  /** Without a folder, the person picks one. */
  openFolder: (folder?: string) => void
  openFile: (path: string, line?: number) => void
  closeFile: () => void
  openDialog: (dialog: OpenDialog) => void
  closeDialog: () => void
  openSettings: (section?: SettingsSection) => void
  openLedger: () => void
  openLink: (url: string) => void
}

async function openOrPick(known?: string): Promise<ConversationSummary | null> {
  const folder = known ?? (await request('folder:pick'))
  return folder === null ? null : request('folder:open', { folder })
}

export const useDesktop = create<Desktop>((set, get) => ({
  folder: null,
  conversationId: null,
  revealed: null,
  file: null,
  dialog: null,

  show(opened) {
    const folder = opened?.folder ?? null
    const file = folder === get().folder ? get().file : null
    set({ folder, conversationId: opened?.id ?? null, file, revealed: null })
    request('desktop:show', opened).catch(showError)
  },
  selectConversation(summary, seq) {
    get().show(summary)
    if (seq !== undefined) set({ revealed: { conversationId: summary.id, seq } })
  },
  newConversation({ folder = get().folder ?? undefined, inWorktree } = {}) {
    if (inWorktree) showToast(i18next.t('worktree.preparing', { ns: 'review' }))
    const shown = peekConversation(get().conversationId ?? '')
    if (shown?.status.model?.providerId === TOUR_PROVIDER_ID && folder === get().folder)
      get().leaveTour()
    else if (folder === undefined) get().openFolder()
    else
      request('conversation:create', { folder, inWorktree, reusesEmpty: true }).then(
        get().show,
        showError,
      )
  },
  leaveTour() {
    const { folder, conversationId, show } = get()
    show(null)
    if (!folder || !conversationId) return
    request('turn:stop', { conversationId }).catch(showError)
    request('folder:forget', { folder }).catch(showError)
  },
  openFolder: (folder) =>
    void openOrPick(folder).then((opened) => opened && get().show(opened), showError),
  openFile(path, line) {
    closeSidePane()
    set({ file: { path, line } })
  },
  closeFile: () => set({ file: null }),
  openDialog: (dialog) => set({ dialog }),
  closeDialog: () => set({ dialog: null }),
  openSettings: (section = 'providers') => set({ dialog: { name: 'settings', section } }),
  openLedger: () => set({ dialog: { name: 'ledger' } }),
  openLink: (url) => void request('desktop:open-link', { url }).catch(showError),
}))
