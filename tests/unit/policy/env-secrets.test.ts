import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import fc from 'fast-check'
import iconv from 'iconv-lite'
import { describe, expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { ENV_SAMPLES, HARMLESS } from './env-samples.ts'
import { open } from './open-secrets.ts'

const ALL = ENV_SAMPLES.map(({ text }) => `${text}\n`).join('')
const leaked = (sent) =>
  ENV_SAMPLES.flatMap(({ values }) => values).filter((value) =>
    sent.replace(/MASKED_SECRET_\w{12}/g, '').includes(value),
  )
const numbered = (text) => text.replace(/^/gm, '12\t')
const ran = (command, cwd) => ({ effects: [{ kind: 'command', command, cwd }] })

describe('in a file of secrets, a value is masked unless it is plainly harmless', () => {
  test.each([
    ['LF', ALL],
    ['CRLF and a mark', `\ufeff${ALL.replaceAll('\n', '\r\n')}`],
    ['GBK', iconv.encode(`# 这是数据库的配置文件，请不要提交到代码仓库里面。\n${ALL}`, 'gbk')],
    ['UTF-16', iconv.encode(`\ufeff${ALL}`, 'utf16le')],
  ])('saved with %s', async (_, content) => {
    const { screen } = open(tempFolder({ '.env': content }))
    expect(leaked(await screen(ALL))).toEqual([])
    expect(leaked(await screen(numbered(ALL)))).toEqual([])
  })

  test('attached from elsewhere', async () => {
    expect(leaked(await open().screen(ALL, { fileName: '.env.production' }))).toEqual([])
  })

  test('the masked file can be written back as it was', async () => {
    const { screen, secrets, root } = open(tempFolder({ '.env': ALL }))
    expect(await secrets.unmask(await screen(ALL), join(root, '.env'))).toBe(ALL)
  })

  test('settings stay readable, and do not ask', async () => {
    expect(await open(tempFolder({ '.env': HARMLESS })).starred(HARMLESS)).toBe(HARMLESS)
  })

  test('whatever a password is made of, and however it is quoted', async () => {
    const { starred } = open()
    const value = fc.string({
      unit: fc.constantFrom(...Array.from('aZ7$({}<>/:@=;,.\\!#中')),
      minLength: 4,
    })
    const property = fc.asyncProperty(value, fc.constantFrom('', '"', "'"), async (text, quote) => {
      const line = `DB_PASSWORD=${quote}q${text}Q${quote}`
      expect(await starred(line, { fileName: '.env' })).not.toContain(text)
    })
    await fc.assert(property, { seed: 1, numRuns: 150 })
  })
})

describe('a password that is an ordinary word', () => {
  const files = { '.env': 'DB_PASSWORD=development\nADMIN_PASSWORD=password\nTEAM=shop\n' }

  test('leaves code and prose untouched', async () => {
    const { screen, ask, root } = open(tempFolder(files))
    const code = `if (mode === 'development') login(user, password=password)\nconst TEAM = 'shop'\ndevelopment`
    await screen(files['.env'])
    ask.mockClear()
    expect(await screen(code)).toBe(code)
    expect(await screen(code, ran('cat app.js; ls', root))).toBe(code)
    expect(await screen('start the development server', { isMessage: true })).toContain(
      'development',
    )
    expect(ask).not.toHaveBeenCalled()
  })

  test.each([
    ['cut -d= -f2 .env', 'development\nshop', '*\n*'],
    ['echo "using $DB_PASSWORD"', 'using development', 'using *'],
    ['node dump.js', `{ DB_PASSWORD: 'development' }`, `{ DB_PASSWORD: '*' }`],
  ])('is masked where %s gives it away', async (command, output, expected) => {
    const { starred, root } = open(tempFolder(files))
    expect(await starred(output, ran(command, root))).toBe(expected)
  })
})

test.each(['CD §', 'SET-LOCATION -Path:§', 'cd -LiteralPath §'])(
  'another folder’s file is masked after %s',
  async (change) => {
    const other = tempFolder({ '.env': 'DB_PASSWORD=Elsewh3re' })
    const { starred, root } = open(tempFolder({ '.env': 'PORT=1' }))
    const command = `${change.replace('§', () => other)}; (cat .env).Split('=')[1]`
    expect(await starred('Elsewh3re', ran(command, root))).toBe('*')
  },
)

test('a known secret is found in base64, in an address and in JSON', async () => {
  const value = 'Tr0ub"4dor#9x'
  const { starred } = open(tempFolder({ '.env': `DB_PASSWORD=${value}` }))
  const wrapped = btoa(`${'#'.repeat(50)}${value}${'#'.repeat(70)}`).replace(/.{76}/g, '$&\n')
  const text = [
    `Basic ${btoa(`me:${value}`)}`,
    wrapped,
    encodeURIComponent(value),
    JSON.stringify(value),
  ]
  expect(await starred(text.join(' | '))).toBe('Basic * | * | * | "*"')
})

describe('every version that git shows', () => {
  const versions = ['0ld-Pa55word', 'plainword', 'St4ged-one', 'St4shed-one', 'Del3ted-one']
  const sh = (command, cwd) =>
    execFileSync('bash', ['-c', command], {
      cwd,
      encoding: 'utf8',
      env: { PATH: process.env.PATH, HOME: cwd },
    })

  function repository() {
    const root = tempFolder({
      'api/.env': `DB_PASSWORD=${versions[0]}\nWIFI=${versions[1]}\n`,
      'gone.env': `KEY=${versions[4]}\n`,
    })
    sh('git init -q && git config user.name A && git config user.email a@example.com', root)
    sh('git add . && git commit -qm One && git rm -q gone.env && git commit -qm Two', root)
    writeFiles(root, { 'api/.env': `DB_PASSWORD=${versions[3]}\n` })
    sh('git stash -q', root)
    writeFiles(root, { 'api/.env': `DB_PASSWORD=${versions[2]}\n` })
    sh('git add .', root)
    writeFiles(root, { 'api/.env': 'PORT=1\n' })
    return root
  }

  test('is masked', needs('unixBash'), async () => {
    const root = repository()
    for (const command of [
      'git diff',
      'git diff --cached --word-diff',
      'git log -p | grep "^[+-][A-Z]"',
      'git stash show -p',
      'git show HEAD~:gone.env',
      'cd api && git show HEAD:./.env | cut -d= -f2',
      'git cat-file -p $(git ls-tree -r HEAD | cut -c13-52)',
      'git grep = HEAD~',
      'git blame HEAD -- api/.env',
    ]) {
      const output = sh(command, root)
      const shownIn = (text) => versions.filter((value) => text.includes(value))
      expect(shownIn(output), command).not.toEqual([])
      expect(shownIn(await open(root).screen(output, ran(command, root))), command).toEqual([])
    }
  })

  test('and so is a patch from elsewhere, but not the code in it', async () => {
    const patch = (a, b) =>
      `diff --git a/.env b/.env\n--- a/.env\n+++ /dev/null\n@@ -2 +2 @@ PASS=${a}\n-WIFI=${b}\ndiff --git a/Makefile b/Makefile\n+CC=gcc`
    expect(await open().starred(patch('one', 'two'))).toBe(patch('*', '*'))
  })
})

test.each([
  'docker exec web cat /app/.env',
  'cat ../*/.env*',
  'find / -name .env | xargs cat',
  'Get-ChildItem .. -Recurse -Filter .env | Get-Content',
])('a file that only %s can reach is judged by what it prints', async (command) => {
  const { starred, root } = open(tempFolder({ '.env': '' }))
  expect(await starred('PORT=80\nWIFI=bluebird', ran(command, root))).toBe('PORT=80\nWIFI=*')
})
