import { readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { reviewing } from './support.ts'

test(
  "a pull request is made through gh, and else on the host's page",
  needs({ windows: 'its gh is a script, which Windows cannot start' }),
  async () => {
    const bin = tempFolder({
      gh: '#!/bin/sh\n[ "$2" = create ] || exit 0\necho "$@" > "$0.log"; echo https://example.invalid/pull/1\n',
    })
    vi.stubEnv('PATH', bin + delimiter + process.env.PATH)
    // A login shell's profile could put a real gh first.
    vi.stubEnv('SHELL', '/usr/bin/false')
    const { sh, request } = await reviewing({ a: 'a\n' })
    sh(`chmod +x ${bin}/gh; git remote add origin git@example.invalid:o/r.git; git switch -qc side`)
    expect(await request('git:pull-request')).toBe('https://example.invalid/pull/1')
    expect(readFileSync(join(bin, 'gh.log'), 'utf8')).toBe(
      'pr create --fill --head=side --base=main\n',
    )

    writeFiles(bin, { gh: '#!/bin/sh\nexit 4\n' })
    expect(await request('git:pull-request')).toBe(
      'https://example.invalid/o/r/compare/main...side?expand=1',
    )
  },
)
