import patched from 'node:fs'

// Electron's `fs` takes any name that ends in .asar for an archive to look into. In a person's
// folder that is a file like any other.
const fs = (process.getBuiltinModule('original-fs') as typeof patched | undefined) ?? patched

export const { lstatSync, openSync, readdirSync, readFileSync, realpathSync, statSync } = fs
export const { open } = fs.promises
