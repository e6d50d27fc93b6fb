import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BodyBuffer } from '../../../src/main/model/body-buffer.ts'

test('a body is its parts, whatever bodies came before', () => {
  const parts = fc.array(fc.string({ unit: fc.constantFrom('a', '字'), maxLength: 3 }))
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(12), parts)), (changes) => {
      const buffer = new BodyBuffer()
      let current = []
      for (const [kept, added] of changes) {
        current = [...current.slice(0, kept), ...added.map((text) => Buffer.from(text))]
        expect(buffer.join(current).toString()).toBe(current.join(''))
      }
    }),
    { seed: 1 },
  )
})
