import { defineConfig } from 'vitest/config'
import unit from '../../vitest.config.ts'

export default defineConfig({
  ...unit,
  test: {
    ...unit.test,
    include: ['tests/mcp/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 600_000,
  },
})
