import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkKindOf } from '../../../src/main/policy/command/check-kind.ts'
import { literal } from '../../../src/main/policy/command/words.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'

const KINDS = {
  test: 'npm test, npm run test:unit -- a, pnpm vitest run a.ts, npx -y jest, pnpm --filter web test, uv run pytest -q, .venv/bin/pytest, python3 -m unittest, cargo +nightly test, go test ./..., node --test, node test/parse.js, make -j 4 test, ./gradlew clean test, ./run-tests.sh, python manage.py test',
  lint: 'npm run lint, yarn typecheck, npx tsc --noEmit, ruff check ., cargo clippy, go vet, prettier --check ., mypy src',
  build: 'npm run build, tsc -p ., cargo build, make, cmake --build out, mvn -q package',
  none: 'npm install jest, npm run dev, pytest --version, prettier --write ., cat test/a.js, test -f a, /usr/bin/test -f a, grep -r test, python -c test, node app.js test, make clean, cargo run test, pip install pytest, ruff format',
}

test.each(Object.entries(KINDS))('commands of the kind %s are told apart', (kind, lines) => {
  for (const line of lines.split(', '))
    expect(checkKindOf(line.split(' ').map((text) => literal(text))) ?? 'none', line).toBe(kind)
})

test(
  'a check has its own status wherever it stands, and the line runs as written',
  needs('bash'),
  async () => {
    const session = await Session.start({
      files: {
        'test.sh': '#!/bin/sh\necho "ran $1$MARK"; exit $1\n',
        'env/test.sh': 'exit $A',
        'a/test.sh': 'exit 1',
        'b/test.sh': 'exit 0',
      },
    })
    chmodSync(join(session.root, 'test.sh'), 0o755)
    async function run(command) {
      session.model.willCall('bash', { command })
      session.model.willSay('Done.')
      await session.send('Go')
      await session.approve()
      await session.finished()
      const { text, details } = session.entries('result').at(-1)
      return { text, checks: details.checks, codes: details.checks?.map((one) => one.exitCode) }
    }

    expect(await run('MARK=! ./test.sh 3 2>&1 | tail -1')).toMatchObject({
      text: 'ran 3!\n[exit status 0]',
      checks: [
        { kind: 'test', command: 'MARK=! ./test.sh 3', exitCode: 3, mayPrecedeChanges: false },
      ],
    })
    const statuses = {
      './test.sh 4': [4],
      'sh test.sh 1 || true': [1],
      'sh test.sh 2 >/dev/null; echo "status $?"': [2],
      'sh test.sh 0 | grep FAIL': [0],
      'out=$(env A=1 sh test.sh 5); echo "$out"': [5],
      'set -e; sh test.sh 0; sh test.sh 6; sh test.sh 7': [0, 6],
      'for n in 1 0; do sh test.sh $n; done': [1],
      "cat > a.ts <<'EOF'\ntype A = B & C\nEOF\nsh test.sh 8 'type a' | cat": [8],
      'find . -type f >/dev/null; sh test.sh 3 exec a | cat': [3],
      'sleep 0 & sh test.sh 9 | cat': [9],
      'sh test.sh 1 & wait': [undefined],
      '(cd a && sh test.sh); (cd b && sh test.sh)': [1],
      'for d in a b; do (cd $d && sh test.sh); done': [1],
      'A=1 sh env/test.sh; A=0 sh env/test.sh': [1, 0],
      'A=0 sh env/test.sh && A=2 sh env/test.sh && A=3 sh env/test.sh': [0, 2],
      'env A=1 sh env/test.sh; env A=0 sh env/test.sh': [1, 0],
      'export A=1; sh env/test.sh; export A=0; sh env/test.sh': [1, 0],
      'for n in 1 0; do A=$n sh env/test.sh; done': [1],
      'sh b/test.sh; sh b/test.sh': [0],
      'false && sh test.sh 0': [],
      'bash -c "sh test.sh 1 | cat"': [undefined],
    }
    for (const [command, codes] of Object.entries(statuses))
      expect((await run(command)).codes, command).toEqual(codes)
    expect((await run('sh test.sh 0; echo b > a.txt')).checks[0].mayPrecedeChanges).toBe(true)
    const [before] = (await run('sh test.sh 1; git switch main')).checks
    expect(before).toMatchObject({ exitCode: 1, mayPrecedeChanges: true })
    expect(before.isOnOtherFiles).toBeUndefined()
    const { checks } = await run('sh test.sh 1; git stash; sh test.sh 1; git stash pop')
    expect(checks.map(({ isOnOtherFiles }) => isOnOtherFiles)).toEqual([undefined, true])
    expect(await run('PATH=/none pytest || true')).toMatchObject({
      text: 'bash: pytest: command not found\n[exit status 0]',
      codes: [127],
    })
    expect((await run('(cd b && sh test.sh)')).checks[0].folder).toBe(join(session.root, 'b'))
    expect((await run('type -t sh')).text).toBe('file\n[exit status 0]')
  },
)

test('a fork has a title of its own, and search finds attachments and words apart', async () => {
  const session = await Session.start()
  session.model.willSay('A zebra.')
  const files = [{ name: 'notes.txt', base64: btoa('okapi') }]
  await session.conversation.send({ text: 'Name one', files })
  await session.finished()
  for (const query of ['okapi', 'notes.txt', 'okapi zebra'])
    expect(await session.engine.search(query), query).not.toEqual([])
  expect(await session.engine.search('okapi lion')).toEqual([])
  const fork = await session.engine.fork(session.conversation.id, session.entries('user')[0].seq)
  expect(fork.title).toBe('Name one (2)')
})
