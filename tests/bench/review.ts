// A large review, and a worktree with many dependencies.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Project } from '../support/app.ts'
import { type BenchApp, withApp } from './bench-app.ts'
import { commitAll, pathOf, sourceOf } from './folders.ts'
import { percentile, type Workbook } from './measure.ts'
import { clickToShownMs } from './window.ts'

const SCROLLED_FRAMES = 180
const PIXELS_PER_FRAME = 60

/** The time from each frame's start until it has been drawn, while the diffs scroll. */
function scrollFramesMs({ app }: BenchApp): Promise<number[]> {
  return app.page.locator('.review-diffs').evaluate(
    async (list, [frames, pixels]) => {
      const spent = []
      while (spent.length < frames) {
        list.scrollTop += pixels
        const start = await new Promise(requestAnimationFrame)
        await new Promise((resolve) => setTimeout(resolve))
        spent.push(performance.now() - start)
      }
      return spent
    },
    [SCROLLED_FRAMES, PIXELS_PER_FRAME],
  )
}

export const reviewWorkbook: Workbook = {
  review: (scale) =>
    withApp(async (bench) => {
      const project = new Project(join(bench.home, 'project'))
      const files = Array.from({ length: 500 * scale }, (_, file) => file)
      for (const file of files) project.write(pathOf(file), sourceOf(file, 100))
      commitAll(project.root)
      // Two runs of ten lines are replaced, which makes forty changed lines in each file.
      const edited = (file: number) => sourceOf(file, 100).replace(/lookup\(([27]\d),/g, 'find($1,')
      for (const file of files) project.write(pathOf(file), edited(file))
      await bench.launch(project.root)
      await sleep(3000)
      const open = bench.app.page.getByRole('button', { name: /^Review changes/ })
      const firstMs = await clickToShownMs(bench, open, '.review .diff-added', 'find')
      await sleep(1000)
      return {
        'review of 500 files and 20,000 lines, to its first diff (ms)': firstMs,
        'a frame while that review scrolls, p95 (ms)': percentile(
          await scrollFramesMs(bench),
          0.95,
        ),
      }
    }),

  worktree: (scale) =>
    withApp(async (bench) => {
      const project = new Project(join(bench.home, 'project'))
      project.write('.gitignore', 'node_modules\n')
      commitAll(project.root)
      for (let file = 0; file < 40_000 * scale; file++)
        project.write(
          `node_modules/p${Math.floor(file / 40)}/d${file % 4}/${file}.js`,
          sourceOf(file, 60),
        )
      await bench.launch(project.root)
      const madeMs = await bench.requestMs('conversation:create', {
        folder: project.root,
        inWorktree: true,
      })
      const megabytes = (path: string) => parseInt(String(execFileSync('du', ['-sm', path])))
      return {
        'worktree with 40,000 dependency files (ms)': madeMs,
        'that worktree on disk (MB)': megabytes(join(bench.dataDir, 'worktrees')),
        'its project on disk (MB)': megabytes(project.root),
      }
    }),
}
