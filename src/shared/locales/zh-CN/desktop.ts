import type { desktop as english } from '../en/desktop.ts'

export const desktop: typeof english = {
  untitled: '未命名对话',
  worktreeOf: '{{name}}（工作树）',
  files: '文件',
  tryAgain: '重试',
  cannotStart: 'Countersign 无法启动',
  cannotReveal: '无法在文件管理器中打开 {{folder}}：{{detail}}',
  notWebLink: '只能打开 http 和 https 链接，无法打开：{{url}}',
  cli: {
    help: `用法：countersign [文件夹] [选项]

打开文件夹及其最近的对话。未指定文件夹时，重新打开上次的文件夹。

  --prompt 文本          新建对话并发送文本。未指定文件夹时，在当前目录中工作。
  --mode ask|plan|auto   ask：每条命令、每次写入都需要你批准（默认）
                         plan：不写入任何内容
                         auto：沙箱内的命令和文件夹内的写入无需询问
  --user-data-dir=目录   将设置、对话和撤销数据保存在该目录。
  --check                检查本机的 shell、沙箱、撤销和密钥环，并输出报告。
                         有未通过的项目时，退出状态为 1。
  --version              显示版本号。
  -h, --help             显示本帮助。

也可以同时使用 Chromium 自身的开关，例如 --no-sandbox。`,
    checkAlone: '--check 不接受文件夹、提示词或模式：它在自己的临时文件夹中运行。',
    needsValue: '{{option}} 缺少取值。请参阅 countersign --help。',
    badMode: '没有“{{mode}}”这种模式。--mode 只能是 ask、plan 或 auto。',
    tooLongToHandOver:
      'Countersign 已在运行，而这段提示词太长，无法转交给它（最多约 13 KB）。请将其粘贴到窗口中，或先退出应用。',
    emptyFolder: '文件夹名称为空。',
    manyFolders:
      '一次只能打开一个文件夹，但收到了多个：{{folders}}。含空格的路径或提示词请加上引号。',
  },
  menus: {
    file: '文件',
    edit: '编辑',
    view: '视图',
    conversation: '对话',
    window: '窗口',
    help: '帮助',
  },
  roles: {
    about: '关于 Countersign',
    hide: '隐藏 Countersign',
    hideOthers: '隐藏其他',
    unhide: '全部显示',
    quit: '退出',
    close: '关闭窗口',
    undo: '撤销',
    redo: '重做',
    cut: '剪切',
    copy: '复制',
    paste: '粘贴',
    selectAll: '全选',
    togglefullscreen: '全屏',
    toggleDevTools: '开发者工具',
    minimize: '最小化',
    zoom: '缩放',
    front: '前置全部窗口',
  },
  commands: {
    'new-conversation': '新建对话',
    'new-worktree': '在 git 工作树中新建对话',
    'open-folder': '打开文件夹…',
    settings: '设置…',
    find: '在对话中查找',
    search: '搜索所有对话',
    palette: '命令面板…',
    'toggle-sidebar': '显示或隐藏侧边栏',
    'toggle-files': '显示或隐藏文件',
    'toggle-browser': '显示或隐藏浏览器',
    'toggle-terminal': '显示或隐藏终端',
    'zoom-in': '放大',
    'zoom-out': '缩小',
    'zoom-reset': '实际大小',
    'focus-composer': '转到输入框',
    stop: '停止本轮',
    compact: '压缩对话',
    changes: '查看改动…',
    ledger: '审批记录…',
    'next-conversation': '下一个对话',
    'previous-conversation': '上一个对话',
    rename: '重命名对话…',
    'export-markdown': '导出为 Markdown…',
    'export-json': '导出为 JSON…',
    delete: '删除对话…',
    shortcuts: '键盘快捷键',
    'check-machine': '检查本机',
    'show-logs': '查看日志',
  },
  keys: {
    send: '发送',
    newLine: '换行',
    earlier: '调出之前发送的内容',
    approve: '批准',
    deny: '拒绝',
    terminalCopy: '在终端中复制',
    terminalPaste: '在终端中粘贴',
  },
  quit: {
    question: '智能体仍在工作，确定要退出吗？',
    detail: '本轮工作及其命令将被停止。对话已保存，之后可以继续。',
    confirm: '退出',
  },
  notification: { approval: '正在等待你的答复', finished: '本轮已结束' },
  panes: { sidebar: '侧边栏宽度', files: '文件栏宽度', viewer: '查看器高度', terminal: '终端高度' },
  start: {
    title: '选择工作文件夹',
    explanation: '智能体会阅读你打开的文件夹，并在运行命令或修改文件之前征求你的同意。',
    pickerTitle: '打开文件夹',
    recent: '最近的文件夹',
    forget: '从最近的文件夹中移除 {{name}}',
  },
  sidebar: {
    label: '对话',
    folderActions: '文件夹操作',
    conversationActions: '对话操作',
    inWorktree: '位于 git 工作树中',
    working: '正在工作',
    waiting: '等待你的答复',
    more: '显示更早的对话（{{number}}）',
    hits_one: '{{count}} 条结果',
    hits_other: '{{count}} 条结果',
    noHits: '没有包含这段文字的对话。',
    exported: '对话已导出。',
  },
  rename: { title: '重命名对话', field: '标题' },
  delete: {
    title: '删除这个对话？',
    explanation: '“{{title}}”将被永久删除，它做过的改动也将无法再撤销。你的文件保持原样。',
    atWork: '它仍在工作，本轮将被停止。',
    worktree: '它的 git 工作树仍保留在 {{folder}}。',
  },
  palette: { title: '命令面板', placeholder: '查找命令、对话或文件', nothing: '没有匹配项。' },
  terminal: {
    label: '终端',
    input: '终端输入',
    tab: '终端 {{number}}',
    add: '新建终端',
    end: '结束此终端',
    hide: '收起终端',
    sendSelection: '将所选内容发到对话',
  },
  settings: {
    title: '设置',
    sections: {
      providers: '服务商',
      rules: '规则',
      appearance: '外观',
      language: '语言',
      storage: '存储',
    },
    theme: '主题',
    themes: { system: '跟随系统', light: '浅色', dark: '深色' },
    zoom: '缩放',
    notifications: '窗口不在前台时，如有待批准的操作或一轮工作结束，通知我',
    systemLanguage: '跟随系统',
    languageNote: '这是窗口和菜单使用的语言。你可以用任何语言与智能体交流。',
  },
  storage: {
    kinds: {
      conversations: '对话',
      undo: '撤销数据',
      worktrees: 'Git 工作树',
      other: '设置、日志和缓存',
    },
    total: '合计',
    note: '所有数据都保存在本机的 {{folder}} 中。删除对话时，其撤销数据也会一并释放。',
    reveal: '打开数据文件夹',
  },
}
