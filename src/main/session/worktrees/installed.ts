import { join } from 'node:path'
import { statsOf } from '../../files/stat.ts'

/** What installing a project's dependencies makes, as against building or running it. */
const INSTALLED =
  /(^|\/)(node_modules|bower_components|vendor(\/bundle)?|deps|Pods|\.bundle|\.dart_tool|\.husky\/_|\.yarn(\/(cache|unplugged|install-state\.gz))?|\.pnp\.[\w.]+)$/

/** For a path that git does not track. A Python environment may have any name. */
export const isInstalled = (root: string, path: string): boolean =>
  INSTALLED.test(path) || statsOf(join(root, path, 'pyvenv.cfg')) !== undefined
