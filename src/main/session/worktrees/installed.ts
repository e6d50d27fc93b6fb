import { join } from 'node:path'
import { statsOf } from '../../files/stat.ts'
import { kindOfFolder, mayBeBuildFolder } from '../../folder/kinds.ts'

/** What installing a project's dependencies makes, as against building or running it. */
const INSTALLED =
  /(^|\/)(node_modules|bower_components|vendor(\/bundle)?|deps|Pods|\.bundle|\.dart_tool|\.husky\/_|\.yarn(\/(cache|unplugged|install-state\.gz))?|\.pnp\.[\w.]+)$/

/** For a path that git does not track. A Python environment may have any name. */
export async function isInstalled(root: string, path: string): Promise<boolean> {
  if (statsOf(join(root, path, 'pyvenv.cfg'))) return true
  // A `vendor` that git does not ignore may be the person's new source.
  const mayBeSource = async () =>
    mayBeBuildFolder(path) && (await kindOfFolder(root, path)) !== 'build'
  return INSTALLED.test(path) && !(await mayBeSource())
}
