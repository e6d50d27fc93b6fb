import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { plainFs } from './scripts/plain-fs.mjs'
import { licenceNotices } from './scripts/package/notices.mjs'

const notices = licenceNotices('out/THIRD-PARTY-NOTICES.txt')

export default defineConfig({
  // Only `dependencies` stay outside the bundles; they are the ones that carry binaries.
  main: { plugins: [plainFs, notices], build: { minify: true } },
  // A sandboxed preload script must be CommonJS.
  preload: { plugins: [notices], build: { rolldownOptions: { output: { format: 'cjs' } } } },
  renderer: {
    plugins: [react(), notices],
    build: {
      minify: true,
      // Each file that the page asks for at its start costs the main thread a millisecond or two.
      rolldownOptions: {
        output: { codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] } },
      },
    },
    worker: { format: 'es', plugins: () => [notices] },
  },
})
