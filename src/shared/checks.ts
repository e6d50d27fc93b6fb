export const CHECK_KINDS = ['test', 'lint', 'build'] as const
export type CheckKind = (typeof CHECK_KINDS)[number]

/** A test, lint or build command within a command line. */
export interface Check {
  kind: CheckKind
  command: string
  /** Its own status, whatever the line's was. Left out where that could not be seen. */
  exitCode?: number
  /** The rest of the line could change files, so the call's changes may have come after it. */
  mayPrecedeChanges?: boolean
}

export const failedCheck = (checks: Check[] = []): Check | undefined =>
  checks.find(({ exitCode }) => exitCode)
