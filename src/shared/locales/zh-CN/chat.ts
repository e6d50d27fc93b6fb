import type { chat as english } from '../en/chat.ts'

export const chat: typeof english = {
  copyCode: '复制代码',
  diff: {
    from: '第 {{line}} 行',
    split: '并排显示',
    unified: '单栏显示',
    noNewline: '文件末尾没有换行符',
    binary: '这是二进制文件，无法显示改动。',
    'too-large': '改动太大，无法显示。',
    same: '没有内容差异。',
  },
  checklist: { todo: '待办', doing: '进行中', done: '已完成' },
}
