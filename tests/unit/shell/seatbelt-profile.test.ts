import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  temporaryVariables,
  withPairedCache,
} from '../../../src/main/shell/sandbox/macos/own-folders.ts'
import { seatbeltProfile } from '../../../src/main/shell/sandbox/macos/profile.ts'
import { listeningPorts } from '../../../src/main/shell/sandbox/network/shared-network.ts'
import { readProfile } from '../../support/seatbelt-profile.ts'
import { allNeed } from '../../support/limits.ts'

allNeed({ windows: 'these are the paths of macOS' })

const TERMINAL = { TERMINAL: '/dev/ttys007', CONTROLLING: '/dev/tty' }

function profileOf(layout, closedPorts?) {
  const mounts = Object.entries(layout).map(([path, access]) => ({ path, access }))
  return readProfile(seatbeltProfile(mounts, closedPorts), TERMINAL)
}

const rightsAt = ({ allows }, path) =>
  (allows('file-read-data', path) ? 'r' : '') + (allows('file-write-data', path) ? 'w' : '')

describe('files', () => {
  const profile = profileOf({
    '/Users/a/data/shell/state': 'write',
    '/Users/a/data/shell': 'read',
    '/Users/a/data': 'hidden',
    '/Users/a/app': 'write',
    '/Users/a/app/.git': 'pinned',
    '/Users/a/app/.git/config': 'read',
    '/Users/a/app/deep/er/.env': 'hidden',
  })
  const { allows } = profile

  test.each([
    ['/Users/a/notes', 'r'],
    ['/Users/a/app/src/a.ts', 'rw'],
    ['/Users/a/app-two/a.ts', 'r'],
    ['/Users/a/app/.git/index', 'rw'],
    ['/Users/a/app/.git/config', 'r'],
    ['/Users/a/app/deep/er/.env', ''],
    ['/Users/a/data/made-later', ''],
    ['/Users/a/data/shell/job', 'r'],
    ['/Users/a/data/shell/state', 'rw'],
  ])('the nearest rule above %s decides', (path, rights) => {
    expect(rightsAt(profile, path)).toBe(rights)
  })

  test('nothing on the way to a protected file can be renamed, and the rest can', () => {
    const canMove = (name) => allows('file-write-unlink', `/Users/a/app${name}`)
    const kept = ['', '/.git', '/.git/config', '/deep', '/deep/er', '/deep/er/.env']
    expect(kept.filter(canMove)).toEqual([])
    expect(['/src', '/.git/index', '/deep/other'].every(canMove)).toBe(true)
  })

  test('a link or a clone gives no more rights than the file has', () => {
    expect(allows('file-link', '/Users/a/app/a.ts')).toBe(true)
    expect(allows('file-link', '/Users/a/app/.git/config')).toBe(false)
    expect(allows('file-link', '/Users/a/notes')).toBe(false)
    expect(allows('file-clone', '/Users/a/notes')).toBe(true)
    expect(allows('file-clone', '/Users/a/app/deep/er/.env')).toBe(false)
    expect(allows('file-clone', '/Users/a/app/deep')).toBe(false)
  })

  test('git can see that a hidden file is unchanged', () => {
    expect(allows('file-read-metadata', '/Users/a/app/deep/er/.env')).toBe(true)
  })

  test('sockets are reached only where commands write', () => {
    expect(allows('network-bind', '/Users/a/app/test.sock')).toBe(true)
    expect(allows('network-outbound', '/Users/a/app/test.sock')).toBe(true)
    expect(allows('network-outbound', '/Users/a/data/app.sock')).toBe(false)
    expect(allows('network-outbound', '/private/var/run/docker.sock')).toBe(false)
  })

  test('Apple’s bash can keep a here-document, even when nothing else is writable', () => {
    const { allows: mayDo } = profileOf({})
    expect(mayDo('file-write-data', '/private/var/tmp')).toBe(true)
    expect(mayDo('file-write-create', '/private/var/tmp/sh-thd-1767225600')).toBe(true)
    expect(mayDo('file-write-create', '/private/var/tmp/other')).toBe(false)
  })

  test.each([
    ['/tmp/app', '/private/tmp/app'],
    ['/var/folders/app', '/private/var/folders/app'],
    ['/various/app', '/various/app'],
    ['/System/Volumes/Data/Users/a', '/Users/a'],
    ['/Users/caf\u00e9', '/Users/cafe\u0301'],
    ['/Users/cafe\u0301', '/Users/caf\u00e9'],
  ])('a rule for %s holds under the name that the kernel sees', (written, seen) => {
    const each = profileOf({ [written]: 'write', [`${written}/key`]: 'hidden' })
    expect([rightsAt(each, `${seen}/a`), rightsAt(each, `${seen}/key`)]).toEqual(['rw', ''])
  })

  test('any name stays text, and stands for itself alone', () => {
    const unit = fc.constantFrom(...'a中 \n"\'\\*?[]().+^$|#;'.split(''))
    const name = fc.string({ unit, minLength: 1 }).filter((each) => !/^\.\.?$/.test(each))
    const count = profileOf({ '/p/x': 'write', '/p/x/x': 'hidden' }).rules.length
    const property = fc.property(name, name, (one, other) => {
      const root = `/p/${one}`
      const each = profileOf({ [root]: 'write', [`${root}/${one}`]: 'hidden' })
      expect(each.rules).toHaveLength(count)
      expect(rightsAt(each, `${root}/${one}`)).toBe('')
      expect(rightsAt(each, `${root}/${other}`)).toBe(one === other ? '' : 'rw')
      expect(rightsAt(each, `/p/${other}`)).toBe(one === other ? 'rw' : 'r')
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })
})

test('a command has its own terminal and those that it opens, even with the whole disk as its project', () => {
  const profile = profileOf({ '/': 'write', '/dev': 'write' })
  for (const name of ['ttys007', 'tty', 'null', 'fd/1', 'ptmx']) {
    expect(rightsAt(profile, `/dev/${name}`), name).toBe('rw')
  }
  for (const name of ['ttys001', 'ttys0070', 'console', 'cu.usbserial', 'disk0']) {
    expect(rightsAt(profile, `/dev/${name}`), name).toBe('')
  }
  const opened = { path: '/dev/ttys009', extension: 'com.apple.sandbox.pty' }
  expect(profile.allows('file-write-data', opened)).toBe(true)
})

describe('services', () => {
  const mayAsk = (name, closedPorts?) =>
    profileOf({}, closedPorts).allows('mach-lookup', { name: `com.apple.${name}` })

  test('watchers work, and certificates are checked only for a command that has a network', () => {
    expect(mayAsk('FSEvents')).toBe(true)
    expect([mayAsk('trustd.agent', []), mayAsk('trustd.agent')]).toEqual([true, false])
  })

  test('the keychain, the clipboard and other apps are closed', () => {
    const names = 'SecurityServer securityd.xpc pasteboard.1 coreservices.launchservicesd'
    expect(names.split(' ').filter((name) => mayAsk(name, []))).toEqual([])
  })

  test('other programs’ variables cannot be read', () => {
    const { allows } = profileOf({})
    expect(allows('process-info-pidinfo', { target: 'others' })).toBe(false)
    expect(allows('process-info-pidinfo', { target: 'self' })).toBe(true)
    expect(allows('process-info-pidinfo', { target: 'same-sandbox' })).toBe(true)
    expect(allows('sysctl-read', { name: 'kern.procargs2' })).toBe(false)
  })

  test('every fact of the machine that sandbox-runtime lets programs read is readable', async () => {
    const { wrapCommandWithSandboxMacOS } =
      await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js')
    const theirs = wrapCommandWithSandboxMacOS({ command: ':', needsNetworkRestriction: true })
    const names = [...theirs.matchAll(/\(sysctl-name(?:-prefix)? \\?"([\w.]+)/g)]
    const { allows } = profileOf({})
    expect(names.length).toBeGreaterThan(40)
    expect(names.filter(([, name]) => !allows('sysctl-read', { name }))).toEqual([])
  })
})

test('only the loopback is reached, less the person’s ports', () => {
  const table = `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN
tcp46  0  0  *.3000  *.*  LISTEN
tcp4  0  0  10.0.0.2.50000  10.0.0.1.443  ESTABLISHED`
  const reaches = (profile, host, port) => profile.allows('network-outbound', { host, port })
  const profile = profileOf({ '/p': 'write' }, listeningPorts(table))
  const ports = [5432, 3000, 50000]
  expect(ports.filter((port) => reaches(profile, 'localhost', port))).toEqual([50000])
  expect(reaches(profile, 'example.com', 443)).toBe(false)
  expect(reaches(profileOf({ '/p': 'write' }), 'localhost', 50000)).toBe(false)
})

test('the system’s temporary folder becomes the conversation’s, with room for a socket’s name', () => {
  const personal = `/private/var/folders/ab/${'c'.repeat(30)}`
  const temporary = `${personal}/T/cs12345678`
  const { TMPDIR, DIRHELPER_USER_DIR_SUFFIX } = temporaryVariables(temporary)
  expect(`${personal}/T/${DIRHELPER_USER_DIR_SUFFIX}`).toBe(`/private${TMPDIR}`)
  expect(withPairedCache(temporary)).toEqual([temporary, `${personal}/C/cs12345678`])
  expect(`${TMPDIR}/pymp-12345678/listener-12345678`.length).toBeLessThan(104)
})
