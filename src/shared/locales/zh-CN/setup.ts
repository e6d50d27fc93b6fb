export const setup = {
  asksFirst: '其他智能体的设置中有一条规则要求先询问：{{rule}}',
  someUnused: '{{files}} 中的部分配置在这里未被使用。“设置 → 扩展”列出了具体内容和原因。',
  unused: {
    settings: '{{path}}：这些设置在这里不生效：{{what}}',
    deny: '{{path}}：这些拒绝规则未生效，因为这里没有对应的规则：{{what}}',
    ask: '{{path}}：这些询问规则未生效，因为这里没有对应的规则：{{what}}',
    allow: '{{path}}：这些允许规则无法导入，因为这里没有对应的规则：{{what}}',
    hook: '{{path}}：不支持这种钩子：{{what}}',
    hooksOff: '{{path}}：其中的钩子已被 disableAllHooks 关闭。',
  },
}
