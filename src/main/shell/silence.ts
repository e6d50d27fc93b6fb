/** What the words show of a command that discards its errors. */
export interface Silence {
  uses: { action: string; path: string }[]
}

const DISCARDS_ERRORS = /(?:[2&]>>?|>&)\s*\/dev\/null|2>&-|>\s*\/dev\/null\s+2>&1|\s--silent\b/

export const discardsErrors = (command: string): boolean => DISCARDS_ERRORS.test(command)

export const ERRORS_WERE_DISCARDED =
  'Its errors were discarded, so a block by the sandbox would not show. Run it with them to see why it failed.'
