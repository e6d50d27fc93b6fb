/** Files and folders, in lower case, that grant power in whichever folder they lie. May hold slashes. */
export const POWER_NAMES = [
  '.mcp.json',
  '.countersign',
  // Other agents' hooks and rules, which apply here too.
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.claude/hooks',
  '.cursorignore',
  '.cursor/cli.json',
  'opencode.json',
  'opencode.jsonc',
  // What the usual managers of git hooks run.
  '.husky',
  '.githooks',
  '.pre-commit-config.yaml',
  'lefthook.yml',
  '.lefthook.yml',
  'lefthook-local.yml',
]

const FIRST_NAMES = new Set(POWER_NAMES.map((path) => path.split('/')[0]))

/** Whether it is one of them, or a folder on the way to one. */
export const mayGrantPower = (name: string): boolean => FIRST_NAMES.has(name.toLowerCase())
