import { win32 } from 'node:path'

const DEVICE_NAME = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)/i

/** Why Windows would open something other than a file of exactly this name. */
function faultOf(name: string): string | undefined {
  if (DEVICE_NAME.test(name)) return 'is a device name that Windows reserves'
  if (name.includes(':')) return 'holds a colon, which names an alternate data stream on Windows'
  if (/[. ]$/.test(name)) return 'ends in a dot or a space, which Windows drops'
  return undefined
}

const volumeOf = (path: string) => win32.parse(path).root.toLowerCase()

/** Makes a path absolute without touching the disk, and refuses what is not a plain file name. */
export function absoluteWindowsPath(root: string, requested: string): string {
  const plain = requested
    .replace(/^\/([a-z]):?(?:\/|$)/i, '$1:/') // as Git Bash prints it
    .replaceAll('/', '\\')
    .replace(/^\\\\\?\\UNC\\/i, '\\\\')
    .replace(/^\\\\\?\\(?=[a-z]:\\)/i, '')
  if (/^[a-z]:(?!\\)/i.test(plain)) {
    throw new Error(`${requested} has a drive letter but no folder. Give the whole path.`)
  }
  const path = win32.resolve(root, plain)
  // Merely looking at a share sends the person's Windows credentials to its server.
  if (path.startsWith('\\\\') && volumeOf(path) !== volumeOf(root)) {
    throw new Error(`${requested} is a device or a network share outside the folder.`)
  }
  for (const name of path.slice(volumeOf(path).length).split('\\')) {
    const fault = faultOf(name)
    if (fault) throw new Error(`The name "${name}" ${fault}. Use another name.`)
  }
  return path
}
