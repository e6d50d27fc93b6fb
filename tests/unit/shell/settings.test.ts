import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { allNeed } from '../../support/limits.ts'
import { hasBubblewrap, ok, openShell } from './harness.ts'

allNeed('bash')

describe.each(hasBubblewrap ? [true, false] : [false])('sandboxed: %s', (isSandboxed) => {
  test('aliases, options, the umask and the directory stack outlive the shell', async () => {
    const { text, root } = openShell({ isSandboxed })
    await text(`mkdir -p a/'b 中'; alias say="echo \\"it's\\"" 'two=echo 1\necho 2' wc='wc -c'`)
    await text(
      'count() { echo ab | wc; }; umask 027; pushd a; pushd b*; shopt -s nullglob; set -o pipefail',
    )
    await text('kill -9 $$')
    expect(await text('say none*; two; count; umask; false | true || echo failed')).toBe(
      ok("it's\n1\n2\n3\n0027\nfailed"),
    )
    expect(await text('popd >/dev/null; pwd')).toBe(ok(join(root, 'a')))
    await text('unalias say; shopt -u nullglob; set +o pipefail')
    await text('set -euo pipefail; popd')
    expect(
      await text('pwd; dirs -p | grep -c .; alias say 2>/dev/null; echo none*$UNSET; false | true'),
    ).toBe(ok(`${root}\n1\nnone*`))
  })
})
