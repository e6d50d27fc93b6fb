import type { TFunction } from 'i18next'
import { AtSign, Copy, FolderSearch, SquarePen } from 'lucide-react'
import { request } from '../../bridge.ts'
import { insertIntoComposer } from '../../state/composer.ts'
import { useDesktop } from '../../state/desktop.ts'
import { mentionOf } from '../../ui/file-references.ts'
import { showError } from '../../ui/Toasts.tsx'

function mention(path: string): void {
  const { conversationId } = useDesktop.getState()
  if (conversationId) insertIntoComposer(conversationId, `${mentionOf(path)} `)
}

/** What the tree's menu and the viewer offer for a file. */
export function fileActions(t: TFunction<'files'>, folder: string, path: string, line?: number) {
  const edit = () => request('desktop:edit-file', { folder, path, line })
  const reveal = () => request('desktop:reveal-file', { folder, path })
  return (
    [
      { id: 'openInEditor', icon: SquarePen, run: edit },
      { id: 'reveal', icon: FolderSearch, run: reveal },
      { id: 'mention', icon: AtSign, run: async () => mention(path) },
      { id: 'copyPath', icon: Copy, run: () => navigator.clipboard.writeText(path) },
    ] as const
  ).map(({ id, icon, run }) => ({
    id,
    icon,
    label: t(id),
    onAction: () => void run().catch(showError),
  }))
}
