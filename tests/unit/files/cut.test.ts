import { expect, test } from 'vitest'
import { OutputFolder } from '../../../src/main/shell/output-folder.ts'
import { Output } from '../../../src/main/shell/output.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { openFolder } from '../search/folder.ts'
import { project } from './project.ts'

/** Of letters that no note of a tool holds, so that any part of it is easy to find. */
const SECRET = 'QZ-QQZZ_ZQZQ/QZZQ+ZQQZ.QZQZQQZ'
const partsIn = (text) => [...new Set(text.match(/[QZ][QZ_/+.-]*/g))]

async function commandOutput(text) {
  const output = new Output(new OutputFolder(tempFolder()))
  output.push(Buffer.from(text))
  return (await output.read(5000, true)).replace(/\[\.\.\. cut.*/, '')
}

test.each([' ', '","', ';', '，'])(
  'no tool cuts a secret in two on a long line of words parted by %j',
  async (separator) => {
    for (const padding of ['', 'x'.repeat(7)]) {
      const half = `${separator}${SECRET}`.repeat(2000) + separator
      const line = `${padding}${half}${padding}needle${half}${padding}`
      expect(partsIn(await commandOutput(line))).toEqual([SECRET])
      expect(partsIn(await project({ f: line }).read('f'))).toEqual([SECRET])
      const found = await openFolder({ f: line }).grep('needle')
      expect(found).toContain('needle')
      expect(partsIn(found)).toEqual([SECRET])
    }
  },
)
