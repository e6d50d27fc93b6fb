import { once } from 'node:events'
import { closeSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CANNOT_RUN, launcher } from '../../../src/main/folder/search/launcher.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { openFolder } from './folder.ts'

async function runWarm(program, args, cwd) {
  launcher.warm()
  const { child, log } = launcher.start(program, args, cwd)
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')])
  closeSync(log)
  expect(child.spawnfile).not.toBe(program)
  return { output, code }
}

describe.runIf(process.platform === 'linux')('a search that was started ahead', () => {
  test('gets its words as they are', async () => {
    const unit = fc.constantFrom(...Array.from(`'"\\$\`!*~{},;#= \n\r\t\x01\x7fa中`))
    const words = fc.sample(fc.string({ unit }), { seed: 1, numRuns: 300 })
    const { output } = await runWarm('/usr/bin/printf', ['%s\\0', ...words], '/')
    expect(output.split('\0').slice(0, -1)).toEqual(words)
  })

  test('does not run in another folder when its own is gone', async () => {
    const gone = join(tempFolder(), 'gone')
    expect(await runWarm('/bin/pwd', [], gone)).toEqual({ output: '', code: CANNOT_RUN })
  })

  test('finds what any other does, and tells of a bad pattern', async () => {
    const { grep } = openFolder({ 'a.txt': "it's $HOME\n" }, { name: "o'k 文" })
    launcher.warm()
    expect(await grep(String.raw`'s \$HOME`)).toBe("a.txt:1:it's $HOME")
    launcher.warm()
    await expect(grep('(')).rejects.toThrow('not a valid regular expression')
  })
})
