// A layout as a Seatbelt profile. Of the rules for one operation the last that matches decides, but
// a rule for a single operation beats one for its whole family, wherever it stands.
import { posix } from 'node:path'
import type { Mount } from '../planner.ts'
import { BASE_RULES, DEVICE_RULES, HEREDOC_RULES, TRUST_RULE } from './base-rules.ts'

/**
 * Seatbelt sees a path after the system's own links, and in the Unicode form that the disk has.
 * It ignores case where the disk does.
 */
function spellingsOf(path: string): string[] {
  const real = path
    .replace(/^\/System\/Volumes\/Data(?=\/)/, '')
    .replace(/^\/(tmp|var|etc)(?=\/|$)/, '/private$&')
  return [...new Set([real, real.normalize('NFC'), real.normalize('NFD')])]
}

/** Never a regular expression, so no character of a name means anything. */
const filter = (kind: 'subpath' | 'literal', path: string): string =>
  `(${kind} "${path.replace(/["\\]/g, '\\$&')}")`

const foldersAbove = (path: string): string[] =>
  path === '/' ? [] : [posix.dirname(path), ...foldersAbove(posix.dirname(path))]

const denyEach = (operation: string, paths: string[]): string[] =>
  [...new Set(paths)].map((path) => `(deny ${operation} ${filter('literal', path)})`)

/** A hard link or a clone would give a file a second name, to which other rules apply. */
function rulesOf({ path, access }: Mount): string[] {
  const within = filter('subpath', path)
  const read = access === 'hidden' ? 'deny' : 'allow'
  const write = access === 'write' ? 'allow' : 'deny'
  return [
    `(${read} file-read* file-clone ${within})`,
    `(${write} file-write* file-link ${within})`,
    `(${write} network-bind network-inbound (local unix-socket ${within}))`,
    `(${write} network-outbound (remote unix-socket ${within}))`,
  ]
}

/** Binding is open to every address, since `localhost` does not match Java's way to spell it. */
const networkRules = (closedPorts: number[]): string[] => [
  TRUST_RULE,
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
  ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
]

/** Without `closedPorts` there is no network at all. */
export function seatbeltProfile(layout: Mount[], closedPorts?: number[]): string {
  const mounts = layout
    .filter(({ access }) => access !== 'pinned')
    .flatMap((mount) => spellingsOf(mount.path).map((path) => ({ ...mount, path })))
    .toSorted((a, b) => foldersAbove(a.path).length - foldersAbove(b.path).length)
  const pathsOf = (kind: Mount['access']) =>
    mounts.filter(({ access }) => access === kind).map(({ path }) => path)
  const writable = new Set(pathsOf('write'))
  // Rules follow names, so nothing that leads to a rule's path may be renamed.
  const pinned = [
    ...layout.filter(({ access }) => access === 'pinned').flatMap(({ path }) => spellingsOf(path)),
    ...mounts.flatMap(({ path }) => foldersAbove(path)),
  ].filter((path) => foldersAbove(path).some((folder) => writable.has(folder)))
  return [
    BASE_RULES,
    ...(closedPorts ? networkRules(closedPorts) : []),
    '(allow file-read* file-clone)',
    '(deny file-link)',
    HEREDOC_RULES,
    ...mounts.flatMap(rulesOf),
    DEVICE_RULES,
    // Git takes a file that it cannot look at for deleted.
    '(allow file-read-metadata)',
    ...denyEach('file-write-unlink', [...writable, ...pinned]),
    ...denyEach('file-clone', pathsOf('hidden').flatMap(foldersAbove)),
  ].join('\n')
}
