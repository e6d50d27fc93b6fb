import type { secrets as english } from '../en/secrets.ts'

export const secrets: typeof english = {
  inFile_one: '{{source}} 中含有 1 处疑似机密。',
  inFile_other: '{{source}} 中含有 {{count}} 处疑似机密。',
  inMessage_one: '你的消息中含有 1 处疑似机密。',
  inMessage_other: '你的消息中含有 {{count}} 处疑似机密。',
  messageNote: '遮蔽后，模型只看到占位符，仍可将其写入 .env 文件。若拒绝，这条消息不会发送。',
  messageMasked: '消息已发送，其中的机密已替换为占位符。',
  messageWithheld: '消息含有机密，未发送。',
  encoding: '编码：{{name}}',
}
