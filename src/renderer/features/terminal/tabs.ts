import { create } from 'zustand'
import { runCommand } from '../../state/commands.ts'

interface FolderTerminals {
  ids: string[]
  activeId: string | undefined
  isShown: boolean
}

/** By folder. A terminal runs on while its pane is hidden or the window shows another folder. */
export const useTerminalTabs = create<Record<string, FolderTerminals | undefined>>(() => ({}))

const of = (folder: string): FolderTerminals =>
  useTerminalTabs.getState()[folder] ?? { ids: [], activeId: undefined, isShown: false }

const change = (folder: string, changed: Partial<FolderTerminals>) =>
  useTerminalTabs.setState({ [folder]: { ...of(folder), ...changed } })

export function addTab(folder: string): void {
  const activeId = crypto.randomUUID()
  change(folder, { ids: [...of(folder).ids, activeId], activeId, isShown: true })
}

export const selectTab = (folder: string, activeId: string): void => change(folder, { activeId })

export function removeTab(folder: string, id: string): void {
  const { activeId, isShown } = of(folder)
  const ids = of(folder).ids.filter((other) => other !== id)
  change(folder, {
    ids,
    activeId: activeId === id ? ids.at(-1) : activeId,
    isShown: isShown && ids.length > 0,
  })
  if (isShown && ids.length === 0) runCommand('focus-composer')
}

export function toggleTerminal(folder: string): void {
  const { ids, isShown } = of(folder)
  if (ids.length === 0) return addTab(folder)
  change(folder, { isShown: !isShown })
  if (isShown) runCommand('focus-composer')
}
