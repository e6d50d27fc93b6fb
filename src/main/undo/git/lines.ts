import type { Git } from '../../folder/git.ts'

/** Runs git with one item on each line of its input, and gives the lines of its output. */
export async function gitLines(git: Git, args: string[], input: string[] = []): Promise<string[]> {
  const output = await git(args, input.map((line) => `${line}\n`).join(''))
  return String(output).split('\n').filter(Boolean)
}

/** Revisions for `--stdin`: what `tips` reach and `others` do not. */
export const reachedOnlyBy = (tips: Iterable<string>, others: Iterable<string>): string[] => [
  ...new Set(tips),
  ...Array.from(new Set(others), (hash) => `^${hash}`),
]
