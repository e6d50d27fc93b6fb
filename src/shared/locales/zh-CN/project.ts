import type { project as english } from '../en/project.ts'

export const project: typeof english = {
  foundAt: '文件夹 {{folder}} 已被重命名或移动到 {{foundAt}}。',
  follows: '它的对话、规则和撤销数据会随之迁移。',
  goOnThere: '在新位置继续',
  locate: '查找文件夹…',
  stillThere: '{{folder}} 仍然存在，它的对话和规则不会迁移。',
  makeDefault: '将“{{name}}”设为此项目的默认模式',
  isDefault: '{{meaning}}（此项目的默认模式）',
  autoOffer: {
    meaning:
      '你已连续批准了多个步骤。在自动模式下，沙箱内的命令和此文件夹内的修改不再询问，并且可以撤销。联网、机密、git 钩子以及无法撤销的操作仍会询问。',
    accept: '切换到自动模式',
    always: '设为此项目的默认模式',
  },
  endProcesses: {
    title: '结束正在运行的命令？',
    why: '计划模式下不写入任何内容，而这些命令可能继续写入：',
    confirm: '结束命令并开始计划',
  },
  processesRun: '有命令正在运行，可能写入文件。请先结束它们，再进入计划模式。',
  tooManyDenied:
    '针对 {{pattern}} 的禁止规则涉及的文件超出了沙箱能保护的数量，因此命令未运行。请在设置中改为禁止其所在文件夹。',
  deniedNotHidden: '没有沙箱来隐藏你的规则禁止读取的文件，这条命令可能读到它们。',
}
