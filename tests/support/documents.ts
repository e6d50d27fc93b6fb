import { readFileSync } from 'node:fs'

export const sampleDocument = (name) =>
  readFileSync(new URL(`../fixtures/documents/${name}`, import.meta.url))
