// Both must work in bash 3.2, which macOS ships.

export const quoteForBash = (word: string): string =>
  /^[\w./:@+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

/** Closes the descriptors inherited from the app, such as its other terminals. */
export const CLOSE_INHERITED =
  'for __fd in /dev/fd/*; do __fd=${__fd##*/}; [ "$__fd" -gt 2 ] && eval "exec $__fd>&-"; done; unset __fd;'
