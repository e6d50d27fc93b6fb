// Each feature once, through the request or the tool call that reaches it.
import { execFileSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { changeIdsIn } from '../../src/shared/change-ids.ts'
import { expect, Project } from '../support/app.ts'
import { type BenchApp, PATIENCE, withApp } from './bench-app.ts'
import { folderOf, LARGE, SMALL, sourceLine, sourceOf } from './folders.ts'
import { median, PROJECT_ROOT, timed, times, type Workbook } from './measure.ts'
import { saveConversation } from './saved-conversation.ts'

const calls = (count: number, call: (n: number) => [string, object]) =>
  times(count, (n) => ({ calls: [{ name: call(n)[0], input: call(n)[1] }] }))

async function openAndCopyMs(bench: BenchApp, folder: string): Promise<number> {
  await bench.launch(folder, ['--mode', 'auto'])
  const isCopying = async () => (await bench.request('undo:status', { folder })).isCopying
  return timed(() => expect.poll(isCopying, { ...PATIENCE, intervals: [50] }).toBe(false))
}

async function grepAfterScriptMs(bench: BenchApp, pattern: string): Promise<number> {
  const steps = bench.stepsMs([
    ...calls(1, () => ['bash', { command: 'awk "BEGIN {}"' }]),
    ...calls(1, () => ['grep', { pattern }]),
  ])
  // A script asks first in a folder with files that are too large for undo.
  const asked = bench.app.approval.waitFor(PATIENCE).then(() => bench.app.approve())
  await Promise.race([steps, asked])
  return (await steps)[1]
}

async function folderFigures(bench: BenchApp, folder: string, words: string[]) {
  const firstMs = await openAndCopyMs(bench, folder)
  const secondMs = await openAndCopyMs(bench, folder)
  // Not sooner: right after the first copy, much of the store is also in its write-ahead log.
  const storeMb = Number.parseInt(
    execFileSync('du', ['-sm', join(bench.dataDir, 'folders')], { encoding: 'utf8' }),
  )
  const firstGrepMs = await bench.stepMs('grep', { pattern: 'never_written_anywhere' })
  // Within the turn, since the index is checked again when one begins.
  const [first, ...rest] = calls(words.length, (n) => ['grep', { pattern: words[n] }])
  return {
    'undo: first copy (ms)': firstMs,
    'undo: its store (MB)': storeMb,
    'undo: second opening (ms)': secondMs,
    'grep, before its index is built (ms)': firstGrepMs,
    'grep (ms)': median(await bench.stepsMs([() => sleep(firstGrepMs * 3 + 2000, first), ...rest])),
    'glob (ms)': median(
      await bench.stepsMs(calls(words.length, (n) => ['glob', { pattern: `**/*${words[n]}*` }])),
    ),
    'grep right after a script (ms)': await grepAfterScriptMs(bench, words[0]),
    'grep without a literal (ms)': await bench.stepMs('grep', { pattern: '\\d{7}-\\d' }),
    '@ mention (ms)': await bench.requestMs('files:find', { folder, query: 'indx' }),
    'git status (ms)': await bench.requestMs('files:git-status', { folder }),
  }
}

const prefixed = (prefix: string, figures: Record<string, number>) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [`${prefix}: ${name}`, value]))

export const featureWorkbook: Workbook = {
  'made folder': (scale) =>
    withApp(async (bench) =>
      prefixed(
        '50,000 files',
        await folderFigures(
          bench,
          folderOf(LARGE * scale),
          times(5, (n) => `marker_${n}`),
        ),
      ),
    ),

  // Real code that nothing here was tuned to, at its one size.
  'real folder': (scale) =>
    withApp(async (bench) => {
      const words = [
        'useLayoutEffect',
        'ECONNRESET',
        'sourceMappingURL',
        'createSecureContext',
        'Levenshtein',
      ]
      return scale > 1
        ? {}
        : prefixed(
            'node_modules',
            await folderFigures(bench, realpathSync(join(PROJECT_ROOT, 'node_modules')), words),
          )
    }),

  conversation: (scale) =>
    withApp(async (bench) => {
      const folder = folderOf(SMALL)
      const conversationId = saveConversation(bench.dataDir, folder, 'Long', 1200 * scale)
      await bench.launch(folder, ['--mode', 'auto'])
      const filePath = join(bench.home, 'export')
      await bench.app.electron.evaluate(
        ({ dialog }, path) =>
          void (dialog.showSaveDialog = async () => ({ canceled: false, filePath: path })),
        filePath,
      )
      return prefixed('300 steps', {
        'search (ms)': await bench.requestMs('conversations:search', { query: '第 299 部分' }),
        'export (ms)': await bench.requestMs('conversation:export', {
          conversationId,
          format: 'markdown',
        }),
        'ledger (ms)': await bench.requestMs('ledger:search', {
          folder,
          query: '',
          filter: 'all',
          offset: 0,
          limit: 100,
        }),
        'fork (ms)': await bench.requestMs('conversation:fork', {
          conversationId,
          seq: 1500 * scale - 3,
        }),
        'compaction, to its request (ms)': await timed(async () => {
          const asked = new Promise((resolve) =>
            bench.model.will(() => (resolve(null), { text: 'A summary' })),
          )
          await bench.request('conversation:compact', { conversationId })
          await asked
        }),
      })
    }),

  file: (scale) =>
    withApp(async (bench) => {
      const project = new Project(join(bench.home, 'project'))
      const lines = 90_000 * scale
      project.write('large.ts', sourceOf('large', lines))
      await openAndCopyMs(bench, project.root)
      const { conversationId } = bench
      const edit = {
        path: 'large.ts',
        old_text: sourceLine('large', lines / 2),
        new_text: 'edited',
      }
      const figures = {
        'read a page, with the secret scan (ms)': await bench.stepMs('read_file', {
          path: 'large.ts',
          offset: lines / 2,
        }),
        'grep (ms)': await bench.stepMs('grep', { pattern: 'entry_large_777 ', path: 'large.ts' }),
        'edit (ms)': await bench.stepMs('edit_file', edit),
        'diff (ms)': await bench.requestMs('undo:diff', { conversationId, path: 'large.ts' }),
      }
      return prefixed('5 MB file', figures)
    }),

  undo: (scale) =>
    withApp(async (bench) => {
      const files = 1000 * scale
      await openAndCopyMs(bench, new Project(join(bench.home, 'project')).root)
      const { conversationId } = bench
      const command = `for n in {1..${files}}; do echo $n > file$n; done`
      const commandMs = await bench.stepMs('bash', { command })
      const { entries } = await bench.request('conversation:open', { conversationId })
      const loggedAt = (type: string) => entries.findLast((entry) => entry.type === type).at
      const changeIds = changeIdsIn(entries)
      const only = times(files, (n) => `file${n + 1}`)
      const undoMs = await bench.requestMs('undo:apply', {
        conversationId,
        changeIds,
        only,
        overwrite: [],
        isWhole: true,
      })

      await bench.request('conversation:configure', { conversationId, mode: 'ask' })
      bench.model.willCall('bash', { command })
      await bench.request('turn:send', { conversationId, text: 'Again' })
      await bench.untilActivity('waiting')
      const [{ id: approvalId }] = (await bench.request('conversation:open', { conversationId }))
        .status.approvals
      const previewMs = await bench.requestMs('preview:run', {
        conversationId,
        approvalId,
        command,
      })
      return prefixed('1,000 new files', {
        'the command (ms)': commandMs,
        'the command, until its capture is logged (ms)': loggedAt('result') - loggedAt('decision'),
        'undo (ms)': undoMs,
        'preview (ms)': previewMs,
      })
    }),

  tools: (scale) =>
    withApp(async (bench) => {
      const folder = folderOf(SMALL)
      await bench.launch(folder, ['--mode', 'auto'])
      const server = join(
        PROJECT_ROOT,
        'node_modules/@modelcontextprotocol/server-everything/dist/index.js',
      )
      await bench.request('servers:add', {
        folder,
        name: 'all',
        target: `node "${server}"`,
        settings: '',
        isSandboxed: false,
      })
      const message = 'word '.repeat(200 * scale)
      const steps = bench.stepsMs(
        calls(11, (n) => ['mcp__all__echo', { message: `${message}${n}` }]),
      )
      await bench.app.approval.getByRole('button', { name: 'Always' }).click()
      await bench.app.approval.getByRole('button', { name: 'Save' }).click()
      const mcpMs = median((await steps).slice(1))
      const script = (n: number) => times(100 * scale, (part) => `: part${part} "${n}"`).join('\n')
      return {
        'MCP call with 1 KB (ms)': mcpMs,
        'parse and run a command of 100 parts (ms)': median(
          await bench.stepsMs(calls(5, (n) => ['bash', { command: script(n) }])),
        ),
      }
    }),
}
