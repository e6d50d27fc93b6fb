/** Runs `work` one at a time; any number of calls meanwhile lead to one more run. */
export function coalesced(work: () => Promise<void>): () => void {
  let state: 'idle' | 'running' | 'owed' = 'idle'
  const run = (): void => {
    if (state !== 'idle') {
      state = 'owed'
      return
    }
    state = 'running'
    void work().finally(() => {
      const isOwed = state === 'owed'
      state = 'idle'
      if (isOwed) run()
    })
  }
  return run
}
