import { chmodSync, cpSync, existsSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join, sep } from 'node:path'
import { describe, expect, test } from 'vitest'
import { stagePty } from '../../../scripts/package/stage.mjs'
import { ensureDependencies, outdatedPackages } from '../../../scripts/setup/dependencies.mjs'
import { packageFolder, projectRoot, readJson } from '../../../scripts/setup/process.mjs'
import { ensurePty } from '../../../scripts/setup/pty.mjs'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const version = (number) => JSON.stringify({ version: number })

describe('dependencies', () => {
  const lock = {
    'package-lock.json': JSON.stringify({
      packages: {
        '': { version: '9.9.9' },
        'node_modules/a': { version: '1.0.0' },
        'node_modules/a/node_modules/b': { version: '2.0.0' },
        'node_modules/for-another-system': { version: '1.0.0', optional: true },
      },
    }),
  }

  test('are left alone when they match the lock file, whoever installed them', () => {
    const root = tempFolder({
      ...lock,
      'node_modules/a/package.json': version('1.0.0'),
      'node_modules/a/node_modules/b/package.json': version('2.0.0'),
      'node_modules/extra/package.json': version('1.0.0'),
    })
    ensureDependencies(root)
    expect(readdirSync(join(root, 'node_modules'))).toEqual(['a', 'extra'])
  })

  test('are out of date when missing or of another version', () => {
    const root = tempFolder({ ...lock, 'node_modules/a/package.json': version('1.0.1') })
    expect(outdatedPackages(root)).toEqual(['node_modules/a', 'node_modules/a/node_modules/b'])
  })

  test(
    'are never installed through a link, which would empty the folder behind it',
    needs('links'),
    () => {
      const shared = tempFolder({ 'a/package.json': version('0.1.0') })
      const root = tempFolder(lock)
      symlinkSync(shared, join(root, 'node_modules'), 'junction')
      expect(() => ensureDependencies(root)).toThrow('node_modules is a link')
      expect(existsSync(join(shared, 'a', 'package.json'))).toBe(true)
    },
  )
})

describe('the lock file', () => {
  const { packages } = readJson(join(projectRoot, 'package-lock.json'))

  test('names no registry, and pins every package by its hash', () => {
    const loose = Object.keys(packages).filter(
      (path) => path && (packages[path].resolved || !packages[path].integrity),
    )
    expect(loose).toEqual([])
  })

  test('holds the optional packages of every platform', () => {
    const locked = new Set(Object.keys(packages).map((path) => path.split('node_modules/').at(-1)))
    const optional = Object.values(packages).flatMap((entry) =>
      Object.keys(entry.optionalDependencies ?? {}),
    )
    expect(optional).toContainEqual(expect.stringContaining('darwin-arm64'))
    expect(optional.filter((name) => !locked.has(name))).toEqual([])
  })
})

describe('node-pty', () => {
  /** As npm unpacks it, before anything is compiled. */
  function publishedPty() {
    const folder = tempFolder()
    cpSync(packageFolder('node-pty'), folder, {
      recursive: true,
      filter: (path) => !path.endsWith(join('node-pty', 'build')),
    })
    return folder
  }

  test('its macOS helper is packaged runnable', needs('modes'), () => {
    const [published, staged] = [publishedPty(), tempFolder()]
    const helper = 'prebuilds/darwin-arm64/spawn-helper'
    chmodSync(join(published, helper), 0o644)
    ensurePty(published, 'darwin-arm64')
    stagePty(published, staged, 'darwin-arm64')
    expect(statSync(join(staged, helper)).mode & 0o777).toBe(0o755)
  })

  test('is packaged for Windows without other platforms, symbols, maps or tests', () => {
    const staged = tempFolder()
    stagePty(publishedPty(), staged, 'win32-x64')
    const files = readdirSync(staged, { recursive: true }).map((path) => path.replaceAll(sep, '/'))
    expect(files).toContain('prebuilds/win32-x64/conpty.node')
    expect(files).toContain('lib/worker/conoutSocketWorker.js')
    expect(files.filter((path) => /darwin|arm64|\.(pdb|map)$|test/.test(path))).toEqual([])
  })
})
