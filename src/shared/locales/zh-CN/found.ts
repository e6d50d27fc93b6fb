import type { found as english } from '../en/found.ts'

export const found: typeof english = {
  providers: '在其他智能体中找到的服务商',
  servers: '在其他智能体中找到的 MCP 服务器',
  hint: '导入后才会使用。原文件不会被改动。',
  import: '导入',
  importNamed: '导入 {{name}}',
  key: 'API 密钥（如 {{name}} 需要）',
  model: '{{name}} 的模型',
  needsModel: '请填写要使用的模型。',
  changed: '该项在其文件中已改变，或已经导入。',
  unusedServer: '{{path}}：服务器 {{name}} 尚未导入。',
}
