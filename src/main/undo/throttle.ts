/** Calls `work` soon after the first of a burst of signals, and then at most once every `everyMs`. */
export function throttled(work: () => void, soonMs: number, everyMs: number): () => void {
  let timer: NodeJS.Timeout | undefined
  let ranAt = -Infinity
  return () => {
    timer ??= setTimeout(
      () => {
        timer = undefined
        ranAt = performance.now()
        work()
      },
      Math.max(soonMs, ranAt + everyMs - performance.now()),
    ).unref()
  }
}
