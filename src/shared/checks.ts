export const CHECK_KINDS = ['test', 'lint', 'build'] as const
export type CheckKind = (typeof CHECK_KINDS)[number]

/** A test, lint or build command within a command line. */
export interface Check {
  kind: CheckKind
  command: string
  /** Where it ran, if that is one known place. */
  folder?: string
  /** Its own status, whatever the line's was. Left out where that could not be seen. */
  exitCode?: number
  /** The rest of the line could change files, so the call's changes may have come after it. */
  mayPrecedeChanges?: boolean
  /** As in `git stash; npm test; git stash pop`, which says nothing of the present files. */
  isOnOtherFiles?: boolean
}

/** The same words in another folder check other code. */
export const checkKey = ({ command, folder = '', isOnOtherFiles = false }: Check): string =>
  `${folder}\0${command}\0${isOnOtherFiles}`

export const failedCheck = (checks: Check[] = []): Check | undefined =>
  checks.find(({ exitCode, isOnOtherFiles }) => exitCode && !isOnOtherFiles)
