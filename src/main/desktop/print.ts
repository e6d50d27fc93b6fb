import { writeSync } from 'node:fs'

/** Writes a line before it returns, so that the app can exit at once. */
export function print(stream: typeof process.stdout | typeof process.stderr, text: string): void {
  // A Windows console would read plain bytes in its code page; Node's stream sends it characters.
  if (stream.isTTY) stream.write(`${text}\n`)
  else writeSync(stream.fd, `${text}\n`)
}
