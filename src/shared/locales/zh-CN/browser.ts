import type { browser as english } from '../en/browser.ts'

export const browser: typeof english = {
  error: {
    badAddress: '无法打开“{{address}}”。请输入 http 或 https 地址，或项目中的文件。',
    outside: '{{path}} 在项目之外，浏览器只能打开项目中的文件。',
    noFile: '项目中没有文件 {{path}}。',
  },
  ending: {
    closed: '还没有打开页面，请先打开一个。',
    crashed: '页面已崩溃，其他内容不受影响。重新打开即可继续。',
    hung: '页面没有响应（可能陷入了死循环），已被关闭。重新打开即可继续。',
  },
  question: {
    page: '页面',
    click: '点击',
    type: '输入到',
    press: '按键于',
    focused: '当前获得焦点的元素',
    note: '此操作的效果由页面决定。它在服务器上造成的更改无法撤销。',
  },
}
