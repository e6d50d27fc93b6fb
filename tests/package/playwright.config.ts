import { defineConfig } from '@playwright/test'
import base from '../../playwright.config.ts'

export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results/package',
  // Each test builds or installs the whole app.
  timeout: 600_000,
})
