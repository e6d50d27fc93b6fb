// Wine's recursive watch takes in a subfolder only once somebody opens it. Windows' needs no help.
const fs = require('node:fs')
const { syncBuiltinESMExports } = require('node:module')
const { join } = require('node:path')

/** @param {string} folder */
function openAll(folder) {
  try {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) openAll(join(folder, entry.name))
    }
  } catch {
    // It is a file, or it is gone.
  }
}

fs.watch = new Proxy(fs.watch, {
  apply(watch, self, args) {
    /** @type {fs.FSWatcher} */
    const watcher = Reflect.apply(watch, self, args)
    const [root, options] = args
    if (!options?.recursive) return watcher
    openAll(root)
    return watcher.prependListener('change', (kind, name) => {
      if (kind === 'rename' && name) openAll(join(root, String(name)))
    })
  },
})
syncBuiltinESMExports()
