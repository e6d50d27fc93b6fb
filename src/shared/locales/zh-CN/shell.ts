import type { shell as english } from '../en/shell.ts'

export const shell: typeof english = {
  sandboxMissing:
    '沙箱需要 {{name}}，但系统中尚未安装。请先安装（Debian 或 Ubuntu：sudo apt install bubblewrap socat util-linux），然后重启 Countersign。',
  sandboxBlocked:
    '系统不允许 bubblewrap 启动沙箱（{{detail}}）。请允许非特权用户命名空间（Ubuntu 上可启用 AppArmor 配置 bwrap-userns-restrict），然后重启 Countersign。',
  seatbeltBlocked:
    'macOS 未能启动沙箱（{{detail}}）。请从访达打开 Countersign，不要在其他沙箱中运行它。',
  sandboxUnsupported:
    '此系统没有可用的沙箱。在 Windows 上，可以在 WSL 2 中运行 Linux 版 Countersign 来获得沙箱。',
  noPreview: '预览需要 Linux 和 bubblewrap 0.11 或更高版本。',
}
