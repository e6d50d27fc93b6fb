export const desktop = {
  untitled: 'Untitled conversation',
  worktreeOf: '{{name}} (worktree)',
  files: 'Files',
  tryAgain: 'Try again',
  cannotStart: 'Countersign cannot start',
  cannotReveal: '{{folder}} cannot be opened in the file manager: {{detail}}',
  notWebLink: 'Only http and https links are opened, and this is not one: {{url}}',
  cli: {
    help: `Usage: countersign [folder] [options]

Opens the folder with its last conversation. Without a folder, the last one reopens.

  --prompt TEXT          Start a new conversation and send TEXT. Without a folder,
                         it works in the current directory.
  --mode ask|plan|auto   ask: every command and write needs your approval (default)
                         plan: nothing is written
                         auto: sandboxed commands and writes in the folder run unasked
  --user-data-dir=DIR    Keep settings, conversations and undo data in DIR.
  --check                Test the shell, sandbox, undo and keyring on this machine, and
                         print a report. The exit status is 1 if a part fails.
  --version              Print the version.
  -h, --help             Print this help.

Chromium's own switches, such as --no-sandbox, may stand among these.`,
    checkAlone: '--check takes no folder, prompt or mode: it works in a scratch folder of its own.',
    needsValue: '{{option}} needs a value. See countersign --help.',
    badMode: '"{{mode}}" is not a mode. --mode takes ask, plan or auto.',
    tooLongToHandOver:
      'Countersign is already running, and this prompt is too long to hand over to it (about 13 KB at most). Paste it into the window, or quit the app first.',
    emptyFolder: 'The name of the folder is empty.',
    manyFolders:
      'Only one folder can be opened, but several were given: {{folders}}. Put quotes around a path or a prompt that has spaces.',
  },
  menus: {
    file: 'File',
    edit: 'Edit',
    view: 'View',
    conversation: 'Conversation',
    window: 'Window',
    help: 'Help',
  },
  roles: {
    about: 'About Countersign',
    hide: 'Hide Countersign',
    hideOthers: 'Hide others',
    unhide: 'Show all',
    quit: 'Quit',
    close: 'Close window',
    undo: 'Undo',
    redo: 'Redo',
    cut: 'Cut',
    copy: 'Copy',
    paste: 'Paste',
    selectAll: 'Select all',
    togglefullscreen: 'Full screen',
    toggleDevTools: 'Developer tools',
    minimize: 'Minimize',
    zoom: 'Zoom',
    front: 'Bring all to front',
  },
  commands: {
    'new-conversation': 'New conversation',
    'new-worktree': 'New conversation in a git worktree',
    'open-folder': 'Open folder…',
    settings: 'Settings…',
    find: 'Find in conversation',
    search: 'Search all conversations',
    palette: 'Command palette…',
    'toggle-sidebar': 'Toggle sidebar',
    'toggle-files': 'Toggle files',
    'toggle-browser': 'Toggle browser',
    'toggle-terminal': 'Toggle terminal',
    'zoom-in': 'Zoom in',
    'zoom-out': 'Zoom out',
    'zoom-reset': 'Actual size',
    'focus-composer': 'Go to the composer',
    stop: 'Stop the turn',
    compact: 'Compact the conversation',
    changes: 'Review changes…',
    ledger: 'Approval ledger…',
    'next-conversation': 'Next conversation',
    'previous-conversation': 'Previous conversation',
    rename: 'Rename conversation…',
    'export-markdown': 'Export as Markdown…',
    'export-json': 'Export as JSON…',
    delete: 'Delete conversation…',
    shortcuts: 'Keyboard shortcuts',
    'check-machine': 'Check this machine',
    'show-logs': 'Show logs',
  },
  keys: {
    send: 'Send',
    newLine: 'New line',
    earlier: 'Recall what you sent',
    approve: 'Approve',
    deny: 'Deny',
    terminalCopy: 'Copy in the terminal',
    terminalPaste: 'Paste in the terminal',
  },
  quit: {
    question: 'Quit while the agent is working?',
    detail:
      'Its turn and its commands will be stopped. The conversation is saved, and you can go on with it later.',
    confirm: 'Quit',
  },
  notification: { approval: 'Waiting for your answer', finished: 'The turn has ended' },
  panes: {
    sidebar: 'Width of the sidebar',
    files: 'Width of the files',
    viewer: 'Height of the viewer',
    terminal: 'Height of the terminal',
  },
  start: {
    title: 'Choose where to work',
    explanation:
      'The agent reads the folder that you open, and asks before it runs a command or changes a file.',
    pickerTitle: 'Open a folder',
    recent: 'Recent folders',
    forget: 'Remove {{name}} from the recent folders',
  },
  sidebar: {
    label: 'Conversations',
    folderActions: 'Folder actions',
    conversationActions: 'Conversation actions',
    inWorktree: 'In a git worktree',
    working: 'Working',
    waiting: 'Waiting for your answer',
    more: 'Show older ({{number}})',
    hits_one: '{{count}} result',
    hits_other: '{{count}} results',
    noHits: 'No conversation holds this text.',
    exported: 'The conversation has been exported.',
  },
  rename: { title: 'Rename conversation', field: 'Title' },
  delete: {
    title: 'Delete this conversation?',
    explanation:
      '“{{title}}” will be deleted for good, and its changes can no longer be undone. Your files stay as they are.',
    atWork: 'Its turn is still running and will be stopped.',
    worktree: 'Its git worktree stays at {{folder}}.',
  },
  palette: {
    title: 'Command palette',
    placeholder: 'Find a command, a conversation or a file',
    nothing: 'Nothing matches.',
  },
  terminal: {
    label: 'Terminal',
    input: 'Terminal input',
    tab: 'Terminal {{number}}',
    add: 'New terminal',
    end: 'End this terminal',
    hide: 'Hide the terminal',
    sendSelection: 'Send selection to chat',
  },
  settings: {
    title: 'Settings',
    sections: {
      providers: 'Providers',
      rules: 'Rules',
      appearance: 'Appearance',
      language: 'Language',
      storage: 'Storage',
    },
    theme: 'Theme',
    themes: { system: 'Same as the system', light: 'Light', dark: 'Dark' },
    zoom: 'Zoom',
    notifications:
      'Notify me when an approval waits or a turn ends while the window is not in front',
    systemLanguage: 'Same as the system',
    languageNote:
      'This is the language of the window and the menus. You can write to the agent in any language.',
  },
  storage: {
    kinds: {
      conversations: 'Conversations',
      undo: 'Undo data',
      worktrees: 'Git worktrees',
      other: 'Settings, logs and caches',
    },
    total: 'Total',
    note: 'All of it is on this computer, in {{folder}}. Deleting a conversation frees its undo data too.',
    reveal: 'Open the data folder',
  },
}
