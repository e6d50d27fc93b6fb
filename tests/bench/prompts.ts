// Counts the prompts of real jobs, which were recorded with `npm run drive` in prompts/.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { loadJob, saveJob } from '../drive/job.ts'
import { CACHE } from './measure.ts'

/** Each file holds a first job in the project, and then the next. */
const PROJECTS = { typescript: 'ufo', python: 'itsdangerous', rust: 'strsim-rs' }
const GOALS = { ask: [10, 2], auto: [0, 0] }
const DRIVE = join(import.meta.dirname, '..', 'drive', 'cli.mjs')

const drive = (...args: string[]) =>
  execFileSync(process.execPath, [DRIVE, ...args, '--session', 'prompts'], { encoding: 'utf8' })

function replayJobs(language: string, checkout: string, mode: string) {
  mkdirSync(CACHE, { recursive: true })
  const scratch = mkdtempSync(join(CACHE, 'prompts-'))
  const folder = join(scratch, 'project')
  cpSync(checkout, folder, { recursive: true, verbatimSymlinks: true })
  const steps = loadJob(join(import.meta.dirname, 'prompts', `${language}.json`), folder)
  const next = steps.findLastIndex(({ action }) => action === 'send')
  const rustup = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup')
  drive('start', folder, '--mode', mode, '--no-build', '--env', `RUSTUP_HOME=${rustup}`)
  try {
    return [steps.slice(0, next), steps.slice(next)].map((job) => {
      const file = join(scratch, 'job.json')
      saveJob(file, job, folder)
      const report = drive('replay', file, '--answers', 'always')
      // A call that fails can spare a prompt, so the count would prove nothing.
      if (!/^Replayed[^]*^Results marked as errors: 0$/m.test(report)) throw new Error(report)
      const prompts = Number(/^Prompts: (\d+)/m.exec(report)[1])
      return { prompts, traffic: /^Sent: (.*)/m.exec(report)[1] }
    })
  } finally {
    drive('stop')
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** `checkouts` holds the projects, as docs/benchmarks.md describes them. */
export function promptCounts(checkouts: string | undefined, only: RegExp): string {
  const rows = [
    '| Job | Mode | First job | Next job | Goal met | Sent in the first job |',
    '| --- | --- | --- | --- | --- | --- |',
  ]
  for (const [language, name] of Object.entries(PROJECTS)) {
    for (const [mode, goals] of Object.entries(GOALS)) {
      if (!only.test(`${language} ${mode}`)) continue
      const checkout = join(checkouts ?? '', name)
      if (!checkouts || !existsSync(checkout)) {
        throw new Error(`--checkouts must name a folder that holds ${name}.`)
      }
      const jobs = replayJobs(language, checkout, mode)
      const counts = jobs.map(({ prompts }) => prompts)
      const isMet = counts.every((count, at) => count <= goals[at])
      if (!isMet) process.exitCode = 1
      rows.push(
        `| ${language} | ${mode} | ${counts.join(' | ')} | ${isMet ? 'yes' : 'NO'} | ${jobs[0].traffic} |`,
      )
    }
  }
  return rows.join('\n')
}
