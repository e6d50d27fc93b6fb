import { defineConfig, type Plugin } from 'vitest/config'

/** Answers electron-vite's `?modulePath` and `?asset` imports with the path of the source file. */
const sourcePaths: Plugin = {
  name: 'source-paths',
  enforce: 'pre',
  load(id) {
    const path = /^(.*)\?(?:modulePath|asset)\b/.exec(id)?.[1]
    return path ? `export default ${JSON.stringify(path)}` : null
  },
}

export default defineConfig({
  plugins: [sourcePaths],
  test: {
    include: ['tests/unit/**/*.test.ts'],
    setupFiles: ['tests/support/own-home.ts', 'tests/support/skip-unmet.ts'],
    // What scripts/plain-fs.mjs does for the build.
    env: { ELECTRON_NO_ASAR: '1' },
    execArgv: ['--disable-warning=ExperimentalWarning'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    server: { deps: { inline: [/\?asset/] } },
  },
})
