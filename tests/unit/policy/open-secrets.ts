import { onTestFinished, vi } from 'vitest'
import { Secrets } from '../../../src/main/secrets/secrets.ts'
import { Inventory } from '../../../src/main/folder/inventory.ts'
import { FolderWatcher } from '../../../src/main/folder/watcher.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const MASK = /MASKED_SECRET_[\da-f]{12}/g

/** A folder's secrets, with a person who approves them masked. */
export function open(root = tempFolder(), dataDir = tempFolder()) {
  const watcher = new FolderWatcher(root, dataDir)
  const secrets = new Secrets({ root, dataDir, inventory: new Inventory(root, watcher) })
  onTestFinished(() => watcher.dispose())
  const ask = vi.fn(async () => 'mask')
  const screen = async (text, source) =>
    ((await secrets.screen(text, ask, source)) ?? 'withheld').replace(/\n\n\[Each .*$/, '')
  const starred = async (text, source) => (await screen(text, source)).replace(MASK, '*')
  return { root, dataDir, watcher, secrets, ask, screen, starred }
}
