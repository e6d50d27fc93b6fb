import type { shell as english } from '../en/shell.ts'

export const shell: typeof english = {
  sandboxMissing:
    '沙箱需要 {{name}}，但系统中尚未安装。请先安装（Debian 或 Ubuntu：sudo apt install bubblewrap socat util-linux），然后重启 Countersign。',
  sandboxBlocked:
    '系统不允许 bubblewrap 启动沙箱（{{detail}}）。请允许非特权用户命名空间，然后重启 Countersign。在 Ubuntu 24.04 上，可安装我们的 .deb 包，或运行：echo "abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }" | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap',
  seatbeltBlocked:
    'macOS 未能启动沙箱（{{detail}}）。请从访达打开 Countersign，不要在其他沙箱中运行它。',
  sandboxUnsupported:
    '此系统没有可用的沙箱。在 Windows 上，可以在 WSL 2 中运行 Linux 版 Countersign 来获得沙箱。',
  noPreview: '预览需要 Linux 5.12 或更高版本，以及 Perl 或 bubblewrap 0.11。',
  folder: {
    asked: '这条命令还可以改动项目之外的 {{path}} 中的任何内容。',
    missing: '{{path}} 不是文件夹。',
    tooWide: '{{path}} 范围太大，无法添加。请选择其中的某个文件夹。',
    private: '{{path}} 存放着凭据或 Countersign 自身的数据，无法添加。',
  },
}
