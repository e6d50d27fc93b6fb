import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { judge } from '../../../src/main/policy/policy.ts'
import { browser } from '../../../src/main/tools/browser.ts'
import { addressOf } from '../../../src/main/tools/browser/address.ts'
import { parseKey } from '../../../src/main/tools/browser/keys.ts'
import { findTarget, outlineOf } from '../../../src/main/tools/browser/outline.ts'
import { PageEvents } from '../../../src/main/tools/browser/page-events.ts'
import { FILES_ORIGIN } from '../../../src/shared/browser.ts'
import { tempFolder } from '../../support/temp-folder.ts'

function project() {
  const root = join(tempFolder(), 'project')
  mkdirSync(join(root, '页 面'), { recursive: true })
  for (const name of ['index.html', '页 面/index.html', '../outside.html'])
    writeFileSync(join(root, name), '')
  symlinkSync(join(root, '../outside.html'), join(root, 'link.html'))
  return root
}

/** An accessibility tree from `[role, name, ...children]`. */
function outline(...children) {
  const nodes = []
  function add([role, name, ...inner]) {
    const id = nodes.length + 1
    const node = {
      nodeId: `${id}`,
      backendDOMNodeId: id,
      role: { value: role },
      name: { value: name },
    }
    nodes.push(node)
    node.childIds = inner.map(add)
    return node.nodeId
  }
  add(['RootWebArea', 'Title', ...children])
  let count = 0
  return outlineOf({ nodes }, () => `e${++count}`)
}
const text = (words) => ['StaticText', words]

test('the tool takes at most 600 bytes of each request', () => {
  expect(Buffer.byteLength(JSON.stringify(browser.spec))).toBeLessThanOrEqual(600)
})

test('an address is understood as people write it', () => {
  const root = project()
  const meanings = {
    'localhost:5173': 'http://localhost:5173/',
    '127.0.0.1:8000/a.html': 'http://127.0.0.1:8000/a.html',
    'example.com/docs?a=1': 'https://example.com/docs?a=1',
    '/about': 'http://localhost:3000/about',
    '#top': 'http://localhost:3000/shop#top',
    'index.html?a=1#b': `${FILES_ORIGIN}/index.html?a=1#b`,
    [join(root, 'index.html')]: `${FILES_ORIGIN}/index.html`,
    '页 面': `${FILES_ORIGIN}/%E9%A1%B5%20%E9%9D%A2/index.html`,
  }
  for (const [typed, url] of Object.entries(meanings)) {
    expect(addressOf(typed, root, 'http://localhost:3000/shop').url).toBe(url)
  }
  for (const typed of [
    '',
    'missing.html',
    'link.html',
    '../outside.html',
    'javascript:1',
    'data:text/html,a',
    'chrome://gpu',
  ]) {
    expect(() => addressOf(typed, root), typed).toThrow()
  }
})

test('no address leads to another scheme, or to a file outside the project', () => {
  const root = project()
  const part = fc.constantFrom(
    'file://',
    `${FILES_ORIGIN}/`,
    root,
    '/',
    '..',
    '%2e%2e',
    '%2F',
    '\\',
    'outside.html',
    'link.html',
    'index.html',
    '?',
    ':',
  )
  const property = fc.property(fc.array(part, { maxLength: 6 }), (parts) => {
    let address
    try {
      address = addressOf(parts.join(''), root, `${FILES_ORIGIN}/index.html`)
    } catch {
      return
    }
    expect(address.url).toMatch(/^https?:/)
    expect(address.path ?? join(root, 'index.html')).toBe(join(root, 'index.html'))
  })
  fc.assert(property, { seed: 20, numRuns: 500 })
})

test('an outline says each thing once, and joins text that is split among elements', () => {
  const { lines } = outline(
    ['paragraph', '', text('sk-'), ['strong', '', text('abc')]],
    ['LabelText', '', text('Name '), ['textbox', 'Name']],
    [
      'row',
      '',
      ['cell', 'Tea', text('Tea')],
      ['cell', ''],
      ['cell', 'Buy', ['button', 'Buy', text('Buy')]],
    ],
  )
  expect(lines).toEqual(['sk-abc', 'textbox "Name" [e1]', 'row: Tea |  | button "Buy" [e2]'])
})

test('a name means one element, or nothing is done', () => {
  const page = outline(
    ['heading', 'Save', text('Save')],
    ['button', 'Save', text('Save')],
    ['link', 'Edit'],
    ['link', 'Edit'],
    text('Card'),
  )
  for (const wanted of ['Save', 'save', 'e1', 'button "Save"', 'button "Save" [e1]']) {
    expect(findTarget(page, wanted, false).ref).toBe('e1')
  }
  expect(findTarget(page, 'Card', false).role).toBe('text')
  expect(() => findTarget(page, 'Edit', false)).toThrow(/2 elements.*\[e2\].*\[e3\]/s)
  expect(() => findTarget(page, 'e9', false)).toThrow('no element')
  expect(() => findTarget(page, 'Save', true)).toThrow('no field')
})

test('a long message is never cut through a word, which might be a secret', () => {
  const events = new PageEvents(() => {})
  events.note(`${'a '.repeat(745)}${'S'.repeat(40)}`)
  expect(events.takeProblems()[0]).not.toContain('S')
})

test('keys are read by their usual names, and those of the clipboard are known', () => {
  expect(parseKey('shift+tab').event).toMatchObject({ key: 'Tab', modifiers: 8 })
  expect(parseKey('+').event.text).toBe('+')
  expect(parseKey('hello')).toBeUndefined()
  for (const key of ['Control+v', 'Meta+Shift+V', 'ctrl+c', 'Shift+Delete'])
    expect(parseKey(key).usesClipboard).toBe(true)
})

test('looking at a page is free, and acting on it follows the mode and the rules of its host', async () => {
  const verdict = async (action, mode, ...rules) => {
    const effect = {
      kind: 'page',
      action,
      url: 'http://localhost:5173/',
      host: 'localhost',
      port: 5173,
    }
    return (await judge([effect], { mode, rules, root: '/p', dataDir: '/d', readableRoots: [] }))
      .action
  }
  const rule = (decision, host, kind = 'page') => ({ decision, match: { kind, host } })
  expect(await verdict('read', 'plan')).toBe('allow')
  expect(await verdict('click', 'plan', rule('allow', 'localhost:5173'))).toBe('refuse')
  expect(await verdict('type', 'ask')).toBe('ask')
  expect(await verdict('press', 'ask', rule('allow', 'localhost:5173'))).toBe('allow')
  expect(await verdict('click', 'ask', rule('allow', 'localhost:3000'))).toBe('ask')
  expect(await verdict('click', 'ask', rule('allow', 'localhost:5173', 'host'))).toBe('ask')
  expect(await verdict('click', 'auto')).toBe('allow')
  expect(await verdict('click', 'auto', rule('deny', 'localhost'))).toBe('refuse')
})
