import type { check as english } from '../en/check.ts'

export const check: typeof english = {
  intro:
    'Countersign 会在临时文件夹中试用它所依赖的各项功能。最多需要一分钟，不会向外发送任何内容。',
  parts: {
    shell: '运行命令及中文输出',
    stop: '“停止”能结束命令的所有进程',
    sandbox: '沙箱的防护',
    watcher: '察觉文件变化',
    write: '写入和编辑文件',
    search: '搜索',
    undo: '撤销',
    keyring: '密钥环',
  },
  outcomes: {
    passed: '通过',
    failed: '未通过',
    absent: '本系统不提供',
    running: '正在检查…',
    waiting: '等待中',
  },
  passed: '检查未发现问题。',
  failed_one: '有 1 项未通过。',
  failed_other: '有 {{count}} 项未通过。',
  interrupted: '检查已中断。',
  again: '重新检查',
  report: '报告',
  copyReport: '复制报告',
  aboutReport: '反馈问题时可附上这份报告，其中不含密钥、你的用户名和个人路径。',
  problems: {
    call: '{{tool}} 工具运行失败：{{detail}}',
    output: '结果中应有“{{expected}}”，实际却是：{{detail}}',
    exitCode: '命令的退出状态丢失：{{detail}}',
    survived: '停止之后仍有进程在运行。',
    unnoticed: '系统没有报告新建的文件。',
    noWatches:
      '系统的文件监视名额已用完。在 Linux 上，请用 sysctl 调高 fs.inotify.max_user_watches 和 fs.inotify.max_user_instances。',
    content: '测试文件 {{name}} 与预期不符。',
    keyringClosed: '密钥环已锁定，或拒绝了 Countersign 的访问。',
    keyringWrong: '密钥环未能加密并还原测试值。',
    tooSlow: '未能按时完成。',
  },
  leaks: {
    outside: '沙箱内的命令写入了项目之外的位置。',
    protected: '沙箱内的命令写入了受保护的文件夹。',
    hidden: '沙箱内的命令读到了被隐藏的文件。',
    network: '沙箱内的命令未经允许就连上了服务器。',
  },
  leaked:
    'Countersign 现在按没有沙箱处理：自动模式已关闭，批准提示会注明命令不受限制。在 Linux 上，请确认 PATH 中的 bwrap 是发行版自带的，然后重新检查。其他情况请把报告发给我们。',
  sandboxOff:
    '沙箱已停用，因为在本机上有测试命令突破了它的防护。自动模式不可用，命令也不受限制。可在“帮助 → 检查本机”中查看详情；检查通过后沙箱会重新启用。',
  noKeyring:
    '没有密钥环，因此密钥只保留到退出为止，除非你选择明文保存。如需加密保存，请安装并解锁 GNOME Keyring 或 KWallet。',
  advice: {
    shell:
      '请查看安全软件是否阻止 Countersign 启动 shell。在 Windows 上，安装 Git for Windows 或 PowerShell 7 可换用另一个 shell。',
    stop: '点击“停止”后，请在系统的进程列表中自行结束命令残留的进程。',
    sandbox: '命令可能无法启动。请重启 Countersign 后重新检查。',
    watcher: '文件树可能更新不及时。请关闭监视大量文件的程序，并把项目放在本地磁盘上。',
    write: '请确认磁盘还有空间，且安全软件允许 Countersign 写入文件。',
    search: '请查看安全软件是否删除了 Countersign 自带的 rg 程序，或重新安装 Countersign。',
    undo: '在本机上请勿依赖撤销：每轮开始前先提交你的工作。并请确认磁盘还有空间。',
    keyring: '请解锁密钥环并允许 Countersign 使用，或改用环境变量提供密钥。',
  },
}
