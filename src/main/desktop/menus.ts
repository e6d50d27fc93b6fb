import { app, type BrowserWindow, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import { type CommandId, commandIds, commands, type MenuName } from '../../shared/commands.ts'
import { phrase } from '../../shared/phrase.ts'
import type { Translate } from './language.ts'

const isMac = process.platform === 'darwin'
const line: Item = { type: 'separator' }

const roleItem = (translate: Translate, role: NonNullable<Item['role']>): Item => ({
  role,
  label: translate(phrase(`desktop:roles.${role}`)),
})

export function setApplicationMenu(translate: Translate, run: (id: CommandId) => void): void {
  const roles = (...names: NonNullable<Item['role']>[]) =>
    names.map((name) => roleItem(translate, name))
  const menu = (name: MenuName | 'window', submenu: Item[]): Item => ({
    label: translate(phrase(`desktop:menus.${name}`)),
    submenu,
  })
  const commandItem = (id: CommandId): Item => ({
    id,
    label: translate(phrase(`desktop:commands.${id}`)),
    accelerator: commands[id].shortcut,
    // The page answers the keys, so that the terminal can keep those that a shell needs.
    registerAccelerator: false,
    click: () => run(id),
  })
  const itemsOf = (name: MenuName) =>
    commandIds
      .filter((id) => commands[id].menu === name)
      .flatMap((id) => [...(commands[id].startsGroup ? [line] : []), commandItem(id)])

  const appMenu: Item = {
    label: app.name,
    submenu: [
      ...roles('about'),
      line,
      ...roles('hide', 'hideOthers', 'unhide'),
      line,
      ...roles('quit'),
    ],
  }
  const editing = [...roles('undo', 'redo'), line, ...roles('cut', 'copy', 'paste', 'selectAll')]
  const viewing = roles('togglefullscreen', ...(app.isPackaged ? [] : ['toggleDevTools' as const]))
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [appMenu] : []),
      menu('file', [...itemsOf('file'), line, ...roles(isMac ? 'close' : 'quit')]),
      menu('edit', [...editing, ...itemsOf('edit')]),
      menu('view', [...itemsOf('view'), line, ...viewing]),
      menu('conversation', itemsOf('conversation')),
      ...(isMac ? [menu('window', roles('minimize', 'zoom', 'front'))] : []),
      menu('help', [...itemsOf('help'), ...(isMac ? [] : [line, ...roles('about')])]),
    ]),
  )
}

export function offerTextMenu(window: BrowserWindow, translate: Translate): void {
  window.webContents.on('context-menu', (_, { isEditable, selectionText, editFlags }) => {
    const item = (role: NonNullable<Item['role']>, enabled: boolean) => ({
      ...roleItem(translate, role),
      enabled,
    })
    const copy = item('copy', editFlags.canCopy)
    const editing = [
      item('cut', editFlags.canCut),
      copy,
      item('paste', editFlags.canPaste),
      line,
      item('selectAll', editFlags.canSelectAll),
    ]
    if (isEditable || selectionText) {
      Menu.buildFromTemplate(isEditable ? editing : [copy]).popup({ window })
    }
  })
}
