import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

export default defineConfig({
  // Only `dependencies` stay outside the bundles; they are the ones that carry binaries.
  main: { build: { minify: true } },
  // A sandboxed preload script must be CommonJS.
  preload: { build: { rolldownOptions: { output: { format: 'cjs' } } } },
  renderer: { plugins: [react()], build: { minify: true }, worker: { format: 'es' } },
})
