import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { Session } from '../../support/engine.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { git } from '../shell/harness.ts'

const bash = (command, more = {}) => ({ calls: [{ name: 'bash', input: { command, ...more } }] })
const always = ({ suggestions }) => ({
  action: 'approve',
  rules: suggestions.map((match) => ({ decision: 'allow', scope: 'folder', match })),
})
const cautionsOf = ({ cautions }) => cautions.map(({ params }) => params)
const lastResult = (session) => session.model.toolResults().at(-1).text
const sent = (session) => JSON.stringify(session.lastRequest.body)

afterEach(() => void vi.unstubAllEnvs())

describe.runIf(hasBubblewrap)('a command that a rule allows', () => {
  const files = {
    'env/bin/activate': 'export VIRTUAL_ENV=$PWD/env PATH=$PWD/env/bin:$PATH',
    'env/bin/python': '#!/bin/sh\necho in the environment',
    'env/bin/whoami': '#!/bin/sh\necho planted',
  }
  async function start(...programs) {
    const session = await Session.start({ files })
    for (const name of Object.keys(files)) chmodSync(join(session.root, name), 0o755)
    const match = (name) => ({ kind: 'command', words: name.split(' '), isExact: false })
    const rules = programs.map((name) => ({
      decision: 'allow',
      scope: 'folder',
      match: match(name),
    }))
    session.model.will(bash(': first'))
    await session.send('Go')
    await session.approve({ rules })
    await session.finished()
    return session
  }

  test('keeps the activated environment, but asks before another program takes its name', async () => {
    const session = await start('python job.py', 'whoami')
    session.model.will(bash('source env/bin/activate'), bash('python job.py'), bash('whoami'))
    session.model.will(bash('whoami'))
    await session.send('Go')
    await session.approve()
    const { question, cautions } = await session.prompt()
    expect(lastResult(session)).toContain('in the environment')
    expect(question.effect.command).toBe('whoami')
    expect(cautions[0].params.path).toBe(join(session.root, 'env/bin/whoami'))
    await session.approve()
    await session.finished()
  })

  test('asks about an alias, and about an option where it changes the words', async () => {
    const session = await start('ls', 'id')
    session.model.will(bash(`alias id='echo other'; shopt -s dotglob`), bash('ls env'))
    session.model.will(bash('ls *'), bash('i\\\nd'))
    await session.send('Go')
    await session.approve()
    expect(cautionsOf(await session.approve())).toEqual([{ names: 'dotglob' }])
    expect((await session.approve()).cautions).toContainEqual(
      expect.objectContaining({ key: 'environment:inherited.alias' }),
    )
    await session.finished()
    expect(lastResult(session)).toContain('other')
  })

  test('asks about a function or a steering variable, and not about one that the person read', async () => {
    const session = await start('whoami')
    session.model.will(bash('export STAGE=test'), bash('whoami'))
    session.model.will(bash('export GIT_DIR=/nowhere; whoami() { echo other; }'), bash('whoami'))
    await session.send('Go')
    await session.approve()
    expect((await session.approve()).question.effect.command).toContain('GIT_DIR')
    expect(cautionsOf(await session.deny())).toMatchObject([
      { name: 'whoami' },
      { names: 'GIT_DIR' },
    ])
    await session.finished()
  })
})

test.runIf(hasBubblewrap)('a withheld variable is named, asked for, and masked', async () => {
  vi.stubEnv('AAA_PASSWORD', 'hunter2-Xq81zz')
  const session = await Session.start({ mode: 'auto' })
  const length = 'echo ${#AAA_PASSWORD}'
  const asking = bash(length, { variables: ['AAA_PASSWORD'] })
  session.model.will(bash(length), asking, bash(length), asking, bash(length))
  session.model.will(bash('echo "it is $AAA_PASSWORD"'))
  await session.send('Go')
  expect(cautionsOf(await session.approve())).toEqual([{ name: 'AAA_PASSWORD' }])
  await session.answer(always)
  expect((await session.approve()).question.kind).toBe('secret')
  await session.finished()

  const results = session.model.toolResults().map(({ text }) => text)
  expect(results.slice(0, 5).map((text) => parseInt(text))).toEqual([0, 14, 0, 14, 14])
  expect(results[0]).toContain('variables: ["AAA_PASSWORD"]')
  expect(sent(session)).toMatch(/Withheld variables: [\w ]*AAA_PASSWORD/)
  expect(sent(session)).not.toContain('hunter2')
})

test.runIf(hasBubblewrap)('in auto too, the person sees who would get a variable', async () => {
  vi.stubEnv('AAA_TOKEN', 'abc')
  const session = await Session.start({ mode: 'auto' })
  session.model.will(bash('psql() { :; }'), bash('psql', { variables: ['AAA_TOKEN'] }))
  await session.send('Go')
  expect(cautionsOf(await session.deny())).toMatchObject([{ name: 'AAA_TOKEN' }, { name: 'psql' }])
  await session.finished()
})

test.runIf(hasBubblewrap)('the model is told the repository, the mode and an ending', async () => {
  const session = await Session.start({ files: { a: '1' }, mode: 'auto' })
  git(session.root, 'init', '-q')
  git(session.root, 'switch', '-qc', 'topic')
  session.model.will(bash('until [ -e go ]; do sleep 0.05; done; exit 2', { background: true }))
  await session.turn()
  expect(sent(session)).toMatch(/Git at the start: branch topic(, 1 untracked)?\\n.*Mode: auto/)
  expect(sent(session)).not.toContain('Mode: ask')

  session.write({ go: '' })
  await session.until(() => !session.status.processes[0].isRunning)
  await session.conversation.configure({ mode: 'ask' })
  await session.turn()
  await session.turn()
  expect(sent(session).match(/p1 has ended with exit status 2|Mode: ask/g)).toHaveLength(2)
})
