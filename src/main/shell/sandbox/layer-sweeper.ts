import { unlinkSync } from 'node:fs'
import { Pacer } from '../../folder/pacer.ts'
import type { Mount } from './planner.ts'
import { changeWithin, staleEntries } from './private-files.ts'

/** A walk waits this many times as long as the last one took. */
const REST_FACTOR = 20

/** Lets the person's own file win over a layer's older copy, as when they update an index. */
export class LayerSweeper {
  readonly #found: { layer: string; way: string }[] = []
  readonly #stopped = new AbortController()
  #restsUntil = 0

  /** Call it between commands. A long walk goes on meanwhile, and the next call acts on it. */
  sweep(mounts: Mount[]): void {
    if (performance.now() >= this.#restsUntil) this.#walk(mounts).catch(() => {})
    for (const { layer, way } of this.#found.splice(0)) changeWithin(layer, way, unlinkSync)
  }

  dispose(): void {
    this.#stopped.abort()
  }

  async #walk(mounts: Mount[]): Promise<void> {
    const started = performance.now()
    const pacer = new Pacer(this.#stopped.signal)
    const points = new Set(mounts.map(({ path }) => path))
    let hasPaused = false
    this.#restsUntil = Infinity
    for (const { path, layer, source = path } of mounts) {
      if (!layer) continue
      for (const way of staleEntries(layer, source)) {
        if (way && !points.has(`${path}/${way}`)) this.#found.push({ layer, way })
        if (!pacer.isDue) continue
        hasPaused = true
        await pacer.pause()
      }
    }
    this.#restsUntil = hasPaused ? started + (performance.now() - started) * REST_FACTOR : 0
  }
}
