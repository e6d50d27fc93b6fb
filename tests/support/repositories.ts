import { Inventory } from '../../src/main/folder/inventory.ts'
import { FolderWatcher } from '../../src/main/folder/watcher.ts'

/** The options of a sandbox that has no engine to open its folders. */
export function sandboxOptions(dataDir) {
  const inventories = new Map()
  const inventoryOf = (root) => {
    if (!inventories.has(root)) {
      inventories.set(root, new Inventory(root, new FolderWatcher(root, dataDir)))
    }
    return inventories.get(root)
  }
  return { dataDir, inventoryOf }
}
