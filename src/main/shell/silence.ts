/** What the words show of a command that discards its errors. */
export interface Silence {
  uses: { action: string; path: string }[]
  /** It runs a script or a build, whose files are not known. */
  hasUnreadCode: boolean
}

export const ERRORS_WERE_DISCARDED =
  'Its errors were discarded, so a block by the sandbox would not show. Run it with them to see why it failed.'
