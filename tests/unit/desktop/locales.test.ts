import { globSync, readFileSync } from 'node:fs'
import { parseSync, Visitor } from 'vite'
import { expect, test } from 'vitest'
import { resources } from '../../../src/shared/locales/index.ts'

const PLURAL = /_(zero|one|other)$/

const flatten = (words, prefix) =>
  Object.entries(words).flatMap(([name, value]) =>
    typeof value === 'string' ? [[prefix + name, value]] : flatten(value, `${prefix}${name}.`),
  )

/** Each `area:key` with its texts, of which a plural has several. */
function textsOf(language): Map<string, string[]> {
  const texts = Object.entries(resources[language]).flatMap(([area, words]) =>
    flatten(words, `${area}:`),
  )
  const byKey = Map.groupBy(texts, ([key]) => key.replace(PLURAL, ''))
  return new Map([...byKey].map(([key, forms]) => [key, forms.map(([, text]) => text)]))
}

const placeholdersIn = (texts: string[]) =>
  new Set(texts.flatMap((text) => [...text.matchAll(/{{(\w+)/g)].map((match) => match[1])))

/** A file's strings, its templates as patterns, and its calls of the form `f('key', { params })`. */
function scan(path: string) {
  const found = {
    path,
    strings: new Set<string>(),
    patterns: [],
    calls: [] as { key?: string; params: string[] }[],
  }
  const visitCall = ({ arguments: [key, params], callee }) => {
    const isPlain = !params || params.properties?.every(({ type }) => type === 'Property')
    if (!/^(t|phrase|UserError)$/.test(callee.name ?? callee.property?.name) || !isPlain) return
    found.calls.push({
      key: key?.value,
      params: params?.properties.map(({ key }) => key.name) ?? [],
    })
  }
  new Visitor({
    Literal: ({ value }) => typeof value === 'string' && found.strings.add(value),
    TemplateLiteral({ quasis }) {
      const parts = quasis.map(({ value }) => value.cooked ?? '')
      if (/^[\w:.-]{4,}$/.test(parts.join('')))
        found.patterns.push(new RegExp(`^${parts.map(RegExp.escape).join('.+')}$`))
    },
    // A group that is read whole, as in `resources[language].area.group`.
    MemberExpression({ object, property }) {
      if (areas.includes(object.property?.name))
        found.patterns.push(new RegExp(`^${object.property.name}:${property.name}\\.`))
    },
    CallExpression: visitCall,
    NewExpression: visitCall,
  }).visit(parseSync(path, readFileSync(path, 'utf8')).program)
  return found
}

const english = textsOf('en')
const chinese = textsOf('zh-CN')
const areas = Object.keys(resources.en)
const files = globSync('src/**/*.{ts,tsx}', { exclude: ['src/shared/locales/**'] }).map(scan)

/** The keys that a name may stand for in a file: itself, or itself in an area that the file names. */
const meaningsOf = (name, { strings }) =>
  name.includes(':')
    ? [name]
    : areas
        .filter((area) => area === 'common' || strings.has(area))
        .map((area) => `${area}:${name}`)

test('both languages have the same keys, with the same placeholders', () => {
  const shapeOf = (texts) =>
    Object.fromEntries([...texts].map(([key, forms]) => [key, placeholdersIn(forms)]))
  expect(shapeOf(chinese)).toEqual(shapeOf(english))
})

test('no sentence is left in English', () => {
  const left = [...chinese].filter(
    ([, [text]]) => /[a-z]+ [a-z]+ [a-z]+/.test(text) && !/\p{Script=Han}/u.test(text),
  )
  expect(left).toEqual([])
})

test('every key in the source exists', () => {
  const channels = new Set(
    files.filter(({ path }) => /shared.api/.test(path)).flatMap(({ strings }) => [...strings]),
  )
  const isKey = new RegExp(`^(${areas.join('|')}):[\\w.-]+$`)
  const missing = files.flatMap(({ path, strings }) =>
    [...strings]
      .filter((text) => isKey.test(text) && !channels.has(text) && !english.has(text))
      .map((key) => `${path}: ${key}`),
  )
  expect(missing).toEqual([])
})

test('every placeholder is given its value', () => {
  const unfilled = files.flatMap((file) =>
    file.calls
      .filter(({ key, params }) => {
        const known =
          typeof key === 'string' ? meaningsOf(key, file).filter((one) => english.has(one)) : []
        const isFilled = (one) => placeholdersIn(english.get(one)).isSubsetOf(new Set(params))
        return known.length > 0 && !known.some(isFilled)
      })
      .map(({ key }) => `${file.path}: ${key}`),
  )
  expect(unfilled).toEqual([])
})

test('every key is used', () => {
  const isUsed = (key) => {
    const names = [key, key.slice(key.indexOf(':') + 1)]
    const mentions = ({ strings, patterns }, name) =>
      strings.has(name) || patterns.some((pattern) => pattern.test(name))
    return files.some((file) =>
      names.some((name) => meaningsOf(name, file).includes(key) && mentions(file, name)),
    )
  }
  expect([...english.keys()].filter((key) => !isUsed(key))).toEqual([])
})
