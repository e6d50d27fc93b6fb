import { fileURLToPath } from 'node:url'
import { join } from 'node:path'
import { FILES_ORIGIN, isFilesUrl } from '../../../shared/browser.ts'
import { UserError } from '../../../shared/phrase.ts'
import { resolvePath } from '../../files/paths.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import { isLoopback } from '../../shell/sandbox/network/network.ts'

export interface Address {
  url: string
  /** The real path, for a file of the project. */
  path?: string
}

const HOST_FIRST = /^(localhost|\[[\da-f:]+\]|[^\s/\\:?#.]+(\.[^\s/\\:?#.]+)+)(:\d+)?([/?#]|$)/i
/** `localhost:3000` and `C:\site` have none. */
const SCHEME = /^[a-z][a-z\d+.-]+:(?!\d+([/?#]|$))/i

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '')
export const portOf = ({ port, protocol }: URL): number =>
  Number(port || (protocol === 'https:' ? 443 : 80))

/** The path, from the project's root, that an address among its files names. */
export const pathIn = (url: string): string => `.${decodeURIComponent(new URL(url).pathname)}`

/** The file that is shown for a path. A folder stands for its index.html. */
export function fileAt(root: string, requested: string) {
  const path = resolvePath(root, requested)
  const isFolder = statsOf(path.real)?.isDirectory()
  return isFolder ? resolvePath(root, join(path.real, 'index.html')) : path
}

function fileAddress(root: string, requested: string, suffix: string): Address {
  const { real, display, isInside } = fileAt(root, requested)
  if (!isInside) throw new UserError('browser:error.outside', { path: requested })
  if (!statsOf(real)?.isFile()) throw new UserError('browser:error.noFile', { path: display })
  const path = display.split('/').map(encodeURIComponent).join('/')
  return { url: `${FILES_ORIGIN}/${path}${suffix}`, path: real }
}

/** What an address as people write it means: a URL, a host, a file, or a path on the open site. */
export function addressOf(typed: string, root: string, current = ''): Address {
  const text = typed.trim()
  const unusable = new UserError('browser:error.badAddress', { address: text.slice(0, 200) })
  if (SCHEME.test(text)) {
    const url = URL.parse(text)
    if (!url) throw unusable
    if (/^https?:$/.test(url.protocol) && !isFilesUrl(url.href)) return { url: url.href }
    const path = orUndefined(() => (isFilesUrl(url.href) ? pathIn(url.href) : fileURLToPath(url)))
    if (!path) throw unusable
    return fileAddress(root, path, url.search + url.hash)
  }
  if (!text) throw unusable
  const isFile = (path: string) => orUndefined(() => statsOf(fileAt(root, path).real)?.isFile())
  const isOnSite = /^([?#]|\/(?!\/))/.test(text) && current !== ''
  if (isOnSite && !text.startsWith(root)) return addressOf(new URL(text, current).href, root)
  if (isFile(text)) return fileAddress(root, text, '')
  const [, path = '', suffix = ''] = /^([^?#]*)(.*)$/s.exec(text) ?? []
  const url = HOST_FIRST.test(text) && !/^[^/]*\.html?$/i.test(path) && URL.parse(`http://${text}`)
  if (!url || isFile(path)) return fileAddress(root, path, suffix)
  return { url: isLoopback(hostOf(url)) || url.port ? url.href : new URL(`https://${text}`).href }
}
