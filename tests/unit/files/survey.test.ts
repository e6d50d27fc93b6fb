import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { StatCache } from '../../../src/main/files/stat-cache.ts'
import { tempFolder } from '../../support/temp-folder.ts'

/** Has looked at the paths twice, late enough for the folders' times to be trusted. */
async function surveyOf(...paths) {
  await sleep(60)
  const survey = new StatCache()
  for (const path of paths) survey.resolve(path)
  expect([survey.isCurrent(), survey.isCurrent()]).toEqual([true, true])
  return survey
}

test.each(['key', 'there/key', 'missing/deep/key', 'link/key'])(
  'it is out of date once %s appears, but not for other files',
  async (name) => {
    const root = tempFolder({ 'there/other': '', 'target/other': '' })
    symlinkSync('target', join(root, 'link'))
    const survey = await surveyOf(join(root, name))
    for (const folder of ['', 'there', 'target']) writeFileSync(join(root, folder, 'new'), '')
    await sleep(60)
    expect(survey.isCurrent()).toBe(true)
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), '')
    expect(survey.isCurrent()).toBe(false)
  },
)

test('it is out of date once a link, itself unchanged, leads somewhere new', async () => {
  const root = tempFolder({ one: '', two: '' })
  symlinkSync('later', join(root, 'dangling'))
  symlinkSync('one', join(root, 'inner'))
  symlinkSync('inner', join(root, 'outer'))
  const [dangling, chain] = [
    await surveyOf(join(root, 'dangling')),
    await surveyOf(join(root, 'outer')),
  ]
  writeFileSync(join(root, 'later'), '')
  rmSync(join(root, 'inner'))
  symlinkSync('two', join(root, 'inner'))
  expect([dangling.isCurrent(), chain.isCurrent()]).toEqual([false, false])
})
