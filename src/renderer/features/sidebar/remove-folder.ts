import { request } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { useDesktop } from '../../state/desktop.ts'
import { baseName } from '../../ui/format.ts'
import { showError, showToast } from '../../ui/Toasts.tsx'
import { homeOf, useSummaries } from './conversation-list.ts'

/** Nothing is deleted: its conversations are listed again once the folder is opened. */
export function removeFolder(folder: string): void {
  const name = baseName(folder)
  const inside = useSummaries.getState().filter((summary) => homeOf(summary) === folder)
  if (inside.some(({ activity }) => activity !== 'idle'))
    return showToast(i18next.t('chat:folderBusy', { name }))
  const { conversationId, show } = useDesktop.getState()
  if (inside.some(({ id }) => id === conversationId)) show(null)
  request('folder:forget', { folder }).then(
    () => showToast(i18next.t('chat:folderRemoved', { name })),
    showError,
  )
}
