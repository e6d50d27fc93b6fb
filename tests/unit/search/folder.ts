import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { glob } from '../../../src/main/tools/glob.ts'
import { grep } from '../../../src/main/tools/grep.ts'
import { Folder } from '../../../src/main/folder/folder.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

/** An open folder named `project`, in a `home` that can hold files outside it. */
export function openFolder(files = {}, { name = 'project', outside = {} } = {}) {
  const home = tempFolder({ ...outside, [`${name}/.git/HEAD`]: '' })
  const root = join(home, name)
  writeFiles(root, files)
  const workspace = new Folder(root, join(home, 'data', 'folder'), join(home, 'data'))
  onTestFinished(() => workspace.dispose())

  const call = async (tool, input, signal = new AbortController().signal) => {
    const prepared = await tool.prepare(input, { folder: workspace })
    return (await prepared.run({ signal })).text
  }
  return {
    home,
    root,
    workspace,
    path: (name) => join(root, name),
    write: (more) => writeFiles(root, more),
    reads: async (tool, input) =>
      (await tool.prepare(input, { folder: workspace })).effects.map(({ path }) => path),
    glob: (pattern, more = {}) => call(glob, { pattern, ...more }),
    grep: (pattern, more = {}, signal?) => call(grep, { pattern, ...more }, signal),
  }
}

/** The lines of a result that are findings. */
export const findings = (text) => (text.startsWith('No ') ? [] : text.split('\n').sort())
