// Other agents' files name tools as Claude Code does.

/** Ours for each of theirs. The first name of a tool is what a hook is told. */
const OURS: Record<string, string[]> = {
  Bash: ['bash', 'process'],
  Read: ['read_file'],
  Edit: ['edit_file'],
  MultiEdit: ['edit_file'],
  Write: ['write_file'],
  Glob: ['glob'],
  LS: ['glob'],
  Grep: ['grep'],
  WebFetch: ['web_fetch'],
  TodoWrite: ['checklist'],
  Task: ['task'],
  Agent: ['task'],
  Skill: ['skill'],
}

export const theirNames = (ours: string): string[] =>
  Object.keys(OURS).filter((name) => OURS[name]?.[0] === ours)

/** Our names for one of theirs. A final `*` stands for any ending, as for all tools of a server. */
export function ourNames(theirs: string): string[] {
  if (Object.hasOwn(OURS, theirs)) return OURS[theirs]!
  const isServer = /^mcp__(?!.*(__|\*))/.test(theirs)
  return [isServer ? `${theirs}__*` : theirs]
}

export const isKnownTool = (theirs: string): boolean =>
  Object.hasOwn(OURS, theirs) || theirs.startsWith('mcp__')
