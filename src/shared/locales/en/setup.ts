export const setup = {
  asksFirst: 'A rule from another agent’s settings says to ask about this: {{rule}}',
  someUnused:
    'Part of the set-up in {{files}} is not used here. Settings → Extensions says what, and why.',
  unused: {
    settings: '{{path}}: these settings are not applied here: {{what}}',
    deny: '{{path}}: these deny rules are not in force, since no rule here can express them: {{what}}',
    ask: '{{path}}: these ask rules are not in force, since no rule here can express them: {{what}}',
    allow:
      '{{path}}: these allow rules cannot be imported, since no rule here matches them: {{what}}',
    hook: '{{path}}: this kind of hook is not supported: {{what}}',
    hooksOff: '{{path}}: its hooks are switched off by disableAllHooks.',
  },
}
