const NODE_FS = /from ['"]node:fs(\/promises)?['"]/g
/** Libraries load their own files, and page.ts serves the window's, from the app's archive. */
const READS_THE_ARCHIVE = /\/node_modules\/|\/src\/main\/desktop\/page\.ts$/

/**
 * Electron's `fs` takes every name that ends in .asar for an archive to look into, but in a person's
 * folder that is a file like any other. This Vite plugin gives our code the unpatched module.
 * `process.noAsar` would do the same, and stop the packaged app from loading the rest of itself.
 * @type {import('vite').Plugin}
 */
export const plainFs = {
  name: 'plain-fs',
  enforce: 'pre',
  transform(code, id) {
    if (READS_THE_ARCHIVE.test(id)) return null
    return { code: code.replaceAll(NODE_FS, "from 'node:original-fs$1'"), map: null }
  },
}
