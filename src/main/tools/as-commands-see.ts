// Commands have a /tmp of their own, and a layer over the person's caches. The file tools follow.
import { mkdirSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { absolutePath, isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import { gitBashTemporary } from '../files/windows-spellings.ts'
import type { Tool, ToolContext } from './tool.ts'

const PATH_ARGUMENTS = ['path', 'file_path', 'filePath']

/** The start of the path as the model wrote it, and the same place on the host. */
interface Move {
  shown: string
  real: string
}

/** Git Bash's /tmp is the person's temporary folder. To Windows it would be C:\tmp, as it is to PowerShell. */
function moveOnWindows(written: string, { shell }: ToolContext) {
  if (shell.program.syntax !== 'bash' || !/^\/tmp(\/|$)/.test(written)) return undefined
  const real = realOrSame(gitBashTemporary()).replaceAll('\\', '/')
  return { shown: real, real, path: real + written.slice('/tmp'.length) }
}

async function moveOf(written: unknown, isWrite: boolean, context: ToolContext) {
  if (typeof written !== 'string') return undefined
  if (process.platform === 'win32') return moveOnWindows(written, context)
  if (process.platform !== 'linux') return undefined
  const { folder, shell, mode, writableRoots = [] } = context
  const path = absolutePath(folder.root, written)
  if ([folder.root, ...writableRoots].some((root) => isWithin(root, path))) return undefined
  if ((await shell.confinement(mode, false)) === 'unconfined') return undefined
  const real = shell.view.pathForFileTool(path, isWrite)
  if (real === path) return undefined
  const { temporary } = shell.view
  const isTemporary = isWithin(temporary, real)
  if (isTemporary) mkdirSync(temporary, { recursive: true, mode: 0o700 })
  const move: Move = isTemporary ? { shown: '/tmp', real: temporary } : { shown: path, real }
  return { ...move, path: written.endsWith('/') ? `${real}/` : real }
}

/** The same file tool, for which a path means what it means to a command. */
export function asCommandsSee(tool: Tool, names = PATH_ARGUMENTS): Tool {
  return {
    ...tool,
    async prepare(raw, context) {
      const input: Record<string, unknown> = { ...(raw as object) }
      const moves: Move[] = []
      for (const name of names) {
        // A relative glob belongs to `path`.
        if (!PATH_ARGUMENTS.includes(name) && !isAbsolute(String(input[name]))) continue
        const move = await moveOf(input[name], !tool.isConcurrent, context)
        if (!move) continue
        input[name] = move.path
        moves.push(move)
      }
      if (moves.length === 0) return tool.prepare(raw, context)

      const show = (text: string) =>
        moves.reduce((result, { real, shown }) => result.replaceAll(real, () => shown), text)
      const rethrow = (error: unknown): never => {
        if (error instanceof Error) error.message = show(error.message)
        throw error
      }
      const call = await tool.prepare(input, context).catch(rethrow)
      if (call.write) call.write.path.display = show(call.write.path.display)
      return {
        ...call,
        async run(run) {
          const output = await call.run(run).catch(rethrow)
          return { ...output, text: show(output.text) }
        },
      }
    },
  }
}
