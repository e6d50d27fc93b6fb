import { setFlagsFromString } from 'node:v8'

/** Tunes V8 for a program that runs much code a few times each, where a page runs a little often. */
export function tuneCompiler(): void {
  // A step's code is seldom hot enough to leave the interpreter by itself.
  setFlagsFromString('--always-sparkplug')
  // Optimising the bash grammar holds a core for longer than it would ever save.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up')
}
