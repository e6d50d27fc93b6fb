import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { Settings } from '../../../src/main/desktop/settings.ts'
import { measureStorage } from '../../../src/main/session/storage-use.ts'
import { defaultPreferences } from '../../../src/shared/settings.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

test('a choice is there at the next start, beside the defaults', () => {
  const dataDir = tempFolder()
  new Settings(dataDir, expect.unreachable).update({ preferences: { theme: 'dark' } })
  expect(new Settings(dataDir, expect.unreachable).preferences).toEqual({
    ...defaultPreferences,
    theme: 'dark',
  })
})

test.each([
  ['{"v":2,"preferences":{"theme":"sepia"}}', 'common:newerFormat'],
  ['{"v":1,"prefer', 'common:damagedFile'],
])('%s is reported, never overwritten, and the app runs on', (content, key) => {
  const dataDir = tempFolder({ 'settings.json': content })
  const report = vi.fn()
  const settings = new Settings(dataDir, report)
  settings.update({ preferences: { zoom: 1.5 } })

  expect(report.mock.calls.map(([error]) => error.phrase.key)).toEqual([key])
  expect(settings.preferences.zoom).toBe(1.5)
  expect(readFileSync(join(dataDir, 'settings.json'), 'utf8')).toBe(content)
})

test('storage is counted by kind, without following links', needs('links'), async () => {
  const dataDir = tempFolder({
    'conversations/a/log': '12345',
    'folders/b/c': '123',
    'settings.json': '{}',
  })
  symlinkSync(tempFolder({ large: 'x'.repeat(100_000) }), join(dataDir, 'worktrees'), 'junction')
  const { bytes } = await measureStorage(dataDir)
  expect(bytes).toMatchObject({ conversations: 5, undo: 3, other: 2 })
  expect(bytes.worktrees).toBeLessThan(1000)
})
