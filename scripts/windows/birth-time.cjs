// The other half of birth-time.c.
const fs = require('node:fs')

// MSYS would try to load it too. Wine's children get it from Linux's side of the environment.
delete process.env.LD_PRELOAD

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
