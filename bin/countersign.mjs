#!/usr/bin/env node
// The command that npm installs. It first finishes whatever npm's install scripts have left undone.
import { ensureElectron } from '../scripts/setup/electron.mjs'
import { launch } from '../scripts/setup/launch.mjs'
import { isBuilt, reportingFailure, SetupError } from '../scripts/setup/process.mjs'
import { ensurePty } from '../scripts/setup/pty.mjs'
import { ELECTRON_LIBRARIES, ensureSystemPackages, SANDBOX } from '../scripts/setup/system.mjs'

await reportingFailure(() => {
  if (!isBuilt()) {
    throw new SetupError(
      'This copy of Countersign was not built, because npm was told not to run its "prepare" script. Run `npm pack` in a clone, and install the tarball that it makes.',
    )
  }
  ensureSystemPackages({ required: ELECTRON_LIBRARIES, optional: SANDBOX })
  ensurePty()
  return launch(ensureElectron(), process.argv.slice(2))
})
