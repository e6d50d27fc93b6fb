import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { homeVariables } from './home.ts'

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), content)
  }
}

/** A real folder with these files, removed when the test ends. */
export function tempFolder(files = {}) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'countersign-test-')))
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }))
  writeFiles(root, files)
  return root
}

/** Makes this folder the person's home, on every system. */
export function stubHome(home) {
  for (const [name, value] of Object.entries(homeVariables(home))) vi.stubEnv(name, value)
}
