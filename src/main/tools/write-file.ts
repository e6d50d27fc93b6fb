import { z } from 'zod'
import { rewrite } from '../files/text/edits.ts'
import { nearPaths, spelledOut } from '../files/near-names.ts'
import { resolvePath, type ResolvedPath } from '../files/paths.ts'
import { emptyFile, inEncoding } from '../files/text/text.ts'
import { refuseBrokenNotebook } from './notebook-write.ts'
import { defineTool } from './tool.ts'
import { mayWrite, outsideCall, startingPoint, writeCall } from './write-call.ts'

function refuseTwin(root: string, path: ResolvedPath): void {
  const [twin] = path.isInside ? nearPaths(root, path) : []
  if (!twin) return
  throw new Error(
    `${spelledOut(path.display)} differs only in spacing or Unicode form from a name on disk. Use ${spelledOut(twin.display)}, or a clearly different name.`,
  )
}

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Create a file, with its parent folders, or replace one that you have read. It keeps its encoding and line ends.',
  input: z.object({
    path: z.string().min(1),
    content: z.string(),
    encoding: z.string().optional(),
  }),

  aliases: { file_path: 'path', filePath: 'path' },
  async prepare({ path: requested, content, encoding }, context) {
    const { root } = context.folder
    const path = resolvePath(root, requested)
    if (!mayWrite(path, context)) return outsideCall(path)
    if (/[\\/]$/.test(requested)) throw new Error(`${requested} names a folder. Add a file name.`)

    const { file: found, knowledge } = await startingPoint(path, context)
    const file = found && (await inEncoding(found, encoding || undefined))
    if (!file) refuseTwin(root, path)
    else if (knowledge !== 'current' && file.text !== '') {
      const why = knowledge === 'stale' ? 'changed on disk since you read it' : 'already exists'
      throw new Error(`${path.display} ${why}. Use read_file to read it first, then write.`)
    }
    const start = file?.bytes.length ? file : await emptyFile(encoding || undefined)
    const result = await rewrite(start, await context.unmask(content, path.real))
    if (file) await refuseBrokenNotebook(path, file, result)
    const report = `${file ? 'Wrote' : 'Created'} ${path.display} (${result.bytes.length} bytes).`
    return writeCall({ path, requested, file, result, isSeen: true, report }, context)
  },
})
