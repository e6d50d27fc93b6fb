import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'

const TEXTS = ['text', 'text-muted', 'accent', 'success', 'warning', 'danger']
const AA = 4.5

const [light, dark] = readFileSync('src/renderer/ui/theme.css', 'utf8')
  .split('@media (prefers-color-scheme: dark)')
  .map((css) =>
    Object.fromEntries([...css.matchAll(/--([\w-]+): #(\w{6});/g)].map((match) => match.slice(1))),
  )

function luminance(hex) {
  const [red, green, blue] = [...Buffer.from(hex, 'hex')]
    .map((byte) => byte / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue
}

function contrast(...colors) {
  const [darker, lighter] = colors.map(luminance).sort((a, b) => a - b)
  return (lighter + 0.05) / (darker + 0.05)
}

test('both themes set the same colours', () => {
  expect(Object.keys(dark)).toEqual(Object.keys(light))
})

describe.each([
  ['light', light],
  ['dark', dark],
])('in the %s theme', (_, tokens) => {
  const surfaces = Object.keys(tokens).filter((name) => /^bg|-soft$/.test(name))

  test.each(TEXTS)('--%s is readable on every surface', (text) => {
    expect(surfaces).toHaveLength(9)
    expect(surfaces.filter((surface) => contrast(tokens[text], tokens[surface]) < AA)).toEqual([])
  })

  test('--accent-text is readable on --accent', () => {
    expect(contrast(tokens['accent-text'], tokens.accent)).toBeGreaterThanOrEqual(AA)
  })
})
