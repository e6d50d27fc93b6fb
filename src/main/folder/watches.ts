/** Gets a changed path, or null when events were lost. */
export type ChangeListener = (path: string | null) => void

/** The system's watches on a set of directories. */
export interface Watches {
  /** True while a directory goes unwatched because the system has no watch to give. */
  readonly isBlind: boolean
  add(directory: string): void
  remove(directory: string): void
  /** Resolves once every earlier event has been reported. False if some may have been lost. */
  flush(): Promise<boolean>
  /** Watches afresh whatever lies at the paths now. */
  renew(): void
  /** Asks again for the watches that were refused. */
  retry(): void
  dispose(): void
}

export const WATCH_OPTIONS = { persistent: false, encoding: 'buffer' } as const
