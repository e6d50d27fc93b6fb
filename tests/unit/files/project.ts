import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { editFile } from '../../../src/main/tools/edit-file.ts'
import { readFile } from '../../../src/main/tools/read-file.ts'
import { writeFile } from '../../../src/main/tools/write-file.ts'
import { PathLocks } from '../../../src/main/files/write/path-locks.ts'
import { SeenFiles } from '../../../src/main/files/write/seen-files.ts'
import { WriteJournal } from '../../../src/main/files/write/write-journal.ts'
import { tempFolder } from '../../support/temp-folder.ts'

export const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex')

export const run = (call, signal = new AbortController().signal) => call.run({ signal })

/** A real folder, and the file tools as one conversation in it has them. */
export function project(files = {}, overrides = {}) {
  const root = tempFolder(files)
  const context = {
    folder: { root, journal: new WriteJournal(tempFolder()), locks: new PathLocks() },
    seenFiles: new SeenFiles(),
    unmask: async (text) => text,
    ...overrides,
  }
  const prepare = {
    read: (path, more) => readFile.prepare({ path, ...more }, context),
    write: (path, content, encoding) => writeFile.prepare({ path, content, encoding }, context),
    edit: (path, old_text, new_text, replace_all, encoding) =>
      editFile.prepare({ path, old_text, new_text, replace_all, encoding }, context),
  }
  const approved =
    (tool) =>
    async (...input) =>
      (await run(await tool(...input))).text
  return {
    root,
    context,
    prepare,
    read: approved(prepare.read),
    write: approved(prepare.write),
    edit: approved(prepare.edit),
    at: (name) => join(root, name),
    bytes: (name) => readFileSync(join(root, name)),
    text: (name) => readFileSync(join(root, name), 'utf8'),
  }
}
