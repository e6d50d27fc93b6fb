import type { common as english } from '../en/common.ts'

export const common: typeof english = {
  cancel: '取消',
  close: '关闭',
  copied: '已复制',
  copy: '复制',
  delete: '删除',
  dismiss: '关闭提示',
  edit: '编辑',
  loading: '正在加载…',
  remove: '移除',
  save: '保存',
  search: '搜索',
  diskFull: '磁盘已满。请腾出空间后重试；已保存的内容不受影响。',
  unexpected: '出错了：{{detail}}',
  newerFormat: '{{path}} 由更新版本的 Countersign 写入。请升级应用后再打开；该文件未被改动。',
  damagedFile: '无法读取 {{path}}：{{detail}}。该文件未被改动。',
}
