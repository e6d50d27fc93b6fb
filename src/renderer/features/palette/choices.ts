import { useTranslation } from 'react-i18next'
import { commandIds, commands } from '../../../shared/commands.ts'
import { request } from '../../bridge.ts'
import { canRunCommand, runCommand } from '../../state/commands.ts'
import { useDesktop } from '../../state/desktop.ts'
import { useSettings } from '../../state/preferences.ts'
import { baseName } from '../../ui/format.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { homeOf, useSummaries } from '../sidebar/conversation-list.ts'
import { formatShortcut } from './shortcuts.ts'

const MAX_OF_A_KIND = 8

export interface Choice {
  kind: 'command' | 'conversation' | 'folder' | 'file'
  label: string
  detail?: string
  run: () => void
}

function useFoundFiles(query: string): string[] {
  const folder = useDesktop((state) => state.folder) ?? ''
  const { value: paths = [], isCurrent } = useFetch(
    folder && query ? [folder, query] : null,
    () => request('files:find', { folder, query }),
    { onError: showError },
  )
  return isCurrent ? paths : []
}

/** Commands, conversations, recent folders and files that hold every word of the query. */
export function useChoices(query: string): Choice[] {
  const { t } = useTranslation('desktop')
  const { openFile, openFolder, selectConversation } = useDesktop.getState()
  const words = query.toLowerCase().split(/\s+/)
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word))

  // A command is also found by its English name, which needs no input method.
  const ofCommands = commandIds
    .filter((id) => id !== 'palette' && canRunCommand(id))
    .filter((id) => matches(`${t(`commands.${id}`)} ${t(`commands.${id}`, { lng: 'en' })}`))
    .map((id): Choice => ({
      kind: 'command',
      label: t(`commands.${id}`),
      detail: commands[id].shortcut && formatShortcut(commands[id].shortcut),
      run: () => runCommand(id),
    }))
  const ofConversations = useSummaries()
    .filter(({ title }) => title && matches(title))
    .map((summary): Choice => ({
      kind: 'conversation',
      label: summary.title,
      detail: baseName(homeOf(summary)),
      run: () => selectConversation(summary),
    }))
  const ofFolders = useSettings((state) => state.recentFolders)
    .filter((folder) => matches(baseName(folder)))
    .map((folder): Choice => ({
      kind: 'folder',
      label: baseName(folder),
      detail: folder,
      run: () => openFolder(folder),
    }))
  const ofFiles = useFoundFiles(query)
    .filter((path) => !path.endsWith('/'))
    .map((path): Choice => ({
      kind: 'file',
      label: baseName(path),
      detail: path,
      run: () => openFile(path),
    }))

  const others = [ofConversations, ofFolders, ofFiles].flatMap((all) => all.slice(0, MAX_OF_A_KIND))
  return [...ofCommands, ...others]
}
