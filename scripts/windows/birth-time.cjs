// The other half of birth-time.c.
const fs = require('node:fs')

for (const bigint of [false, true]) {
  const stats = Object.getPrototypeOf(fs.statSync(process.execPath, { bigint }))
  for (const unit of ['Ms', 'Ns']) {
    Object.defineProperty(stats, `birthtime${unit}`, {
      get() {
        return this[`atime${unit}`]
      },
      set() {},
    })
  }
}
