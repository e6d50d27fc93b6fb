export type MenuName = 'file' | 'edit' | 'view' | 'conversation' | 'help'

export interface Command {
  menu: MenuName
  /** In Electron's accelerator syntax. */
  shortcut?: string
  /** Another shortcut, which works but is not shown. */
  alias?: string
  /** A line comes before it in its menu. */
  startsGroup?: true
}

/**
 * What the menus, the palette and the list of shortcuts offer, in their order.
 * The label of each is `desktop:commands.ID`.
 */
const table = {
  'new-conversation': { menu: 'file', shortcut: 'CmdOrCtrl+N' },
  'new-worktree': { menu: 'file', shortcut: 'CmdOrCtrl+Shift+N' },
  'open-folder': { menu: 'file', shortcut: 'CmdOrCtrl+O', startsGroup: true },
  settings: { menu: 'file', shortcut: 'CmdOrCtrl+,', startsGroup: true },

  find: { menu: 'edit', shortcut: 'CmdOrCtrl+F', startsGroup: true },
  search: { menu: 'edit', shortcut: 'CmdOrCtrl+Shift+F' },

  palette: { menu: 'view', shortcut: 'CmdOrCtrl+Shift+P', alias: 'CmdOrCtrl+K' },
  'toggle-sidebar': { menu: 'view', shortcut: 'CmdOrCtrl+B', startsGroup: true },
  'toggle-files': { menu: 'view', shortcut: 'CmdOrCtrl+Shift+E' },
  'toggle-terminal': { menu: 'view', shortcut: 'Ctrl+`' },
  'toggle-browser': { menu: 'view', shortcut: 'CmdOrCtrl+Shift+B' },
  'zoom-in': {
    menu: 'view',
    shortcut: 'CmdOrCtrl+=',
    alias: 'CmdOrCtrl+Shift+=',
    startsGroup: true,
  },
  'zoom-out': { menu: 'view', shortcut: 'CmdOrCtrl+-' },
  'zoom-reset': { menu: 'view', shortcut: 'CmdOrCtrl+0' },

  'focus-composer': { menu: 'conversation', shortcut: 'CmdOrCtrl+L' },
  stop: { menu: 'conversation', shortcut: 'CmdOrCtrl+.' },
  compact: { menu: 'conversation' },
  changes: { menu: 'conversation', shortcut: 'CmdOrCtrl+Shift+D', startsGroup: true },
  ledger: { menu: 'conversation', shortcut: 'CmdOrCtrl+Shift+L' },
  'next-conversation': { menu: 'conversation', shortcut: 'Ctrl+Tab', startsGroup: true },
  'previous-conversation': { menu: 'conversation', shortcut: 'Ctrl+Shift+Tab' },
  rename: { menu: 'conversation', startsGroup: true },
  'export-markdown': { menu: 'conversation' },
  'export-json': { menu: 'conversation' },
  delete: { menu: 'conversation' },

  shortcuts: { menu: 'help', shortcut: 'CmdOrCtrl+/' },
  'check-machine': { menu: 'help' },
  'show-logs': { menu: 'help' },
} satisfies Record<string, Command>

export type CommandId = keyof typeof table

export const commands: Record<CommandId, Command> = table
export const commandIds = Object.keys(table) as CommandId[]
