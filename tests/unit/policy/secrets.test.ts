import { generateKeyPairSync } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import iconv from 'iconv-lite'
import { describe, expect, test } from 'vitest'
import { UNUSED_RULES } from '../../../src/main/secrets/secretlint.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { open } from './open-secrets.ts'
import { MORE_SAMPLES, noise, SAMPLES } from './secret-samples.ts'

const TOKEN = SAMPLES.github[0]

describe('a .env file is judged by what it is, wherever it lies', () => {
  const LINE = 'DB_PASSWORD=hunter2-x9!q'

  test.each(['target', 'node_modules/pkg/config', '.venv/lib/site-packages/pkg', 'dist', '.cache'])(
    'in %s',
    async (folder) => {
      const { starred } = open(tempFolder({ '.gitignore': '*', [`${folder}/.env`]: LINE }))
      expect(await starred(LINE)).toBe('DB_PASSWORD=*')
    },
  )

  test('in a package that is installed later', async () => {
    const { root, watcher, starred } = open(tempFolder({ 'node_modules/old/index.js': '' }))
    expect(await starred(LINE)).toBe(LINE)
    writeFiles(root, { 'node_modules/new/config/.env': LINE })
    await watcher.sync()
    expect(await starred(LINE)).toBe('DB_PASSWORD=*')
  })

  test.each([
    ['a file tool', (cwd) => ({ kind: 'read', path: join(cwd, 'my app', '.env') })],
    ['a command', (cwd) => ({ kind: 'command', command: 'cat <"my app/.env"|sort', cwd })],
    ['a bare word', (cwd) => ({ kind: 'command', command: 'cat .env', cwd: join(cwd, 'my app') })],
  ])('where no walk reaches, when %s names it', async (_, effectIn) => {
    const effects = [effectIn(tempFolder({ 'my app/.env': LINE }))]
    expect(await open().starred(LINE.slice(12), { effects })).toBe('*')
  })

  test('where no walk reaches, when a line of grep names it', async () => {
    const path = join(tempFolder({ '.env': LINE }), '.env').replace(/^\w:/, '')
    expect(await open().starred(`${path}:1:${LINE}`)).toBe(`${path}:1:DB_PASSWORD=*`)
  })
})

test('every secretlint rule has a sample, so that none is lost behind the first pass', () => {
  const used = rules.map(({ meta }) => meta.id).filter((id) => !UNUSED_RULES.test(id))
  expect(new Set(used)).toEqual(
    new Set(Object.keys(SAMPLES).map((name) => `@secretlint/secretlint-rule-${name}`)),
  )
})

test.each(Object.entries({ ...SAMPLES, ...MORE_SAMPLES }))(
  'masks %s and nothing else',
  async (_, [secret, around = 'key = "%"']) => {
    const text = (value) => `1\tbefore\n2\t${around.replace('%', value)}\r\n3\tafter`
    expect(await open().starred(text(secret))).toBe(text('*'))
  },
)

test('ordinary code, documentation and a real lock file do not ask', async () => {
  const env =
    'PORT=3000\nNODE_ENV=production\nDB_PASSWORD=postgres\nAPI_KEY=your-api-key\nTOKEN_TTL=3600\nKEY_PATH=./certs/a1.pem\nAUTH_URL=https://a.io/v1\nCACHE_KEY=sessions'
  const { screen, ask } = open(tempFolder({ '.env': env, '.env.example': `SECRET=${noise(20)}` }))
  await screen(env.replace(/\n(CACHE|DB).*/g, ''))
  await screen(`const sessions = ${noise(20)}; postgres://user:password@localhost https://\${user}:\${pass}@a.io
    if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) npm_config_electron_use_remote_checksums task-runner-for-the-very-long-name-of-a-css-class-2`)
  await screen(readFileSync(join(import.meta.dirname, '../../../package-lock.json'), 'utf8'))
  expect(ask).not.toHaveBeenCalled()
})

describe('.env files', () => {
  const value = 'Tr0ub4dor#9x'
  const text = `# 这是数据库的配置文件，请不要提交到代码仓库里面。\r\nexport DB_PASSWORD="${value}" # 生产环境\r\n`

  test.each([
    ['.env', `DB_PASSWORD=${value}`],
    ['.env', `\ufeffDB_PASSWORD=${value}\r\n`],
    ['.env.local', iconv.encode(text, 'gbk')],
    ['apps/api/.env.production', iconv.encode(text, 'utf16le', { addBOM: true })],
    ['deploy/prod.env', `# dbPassword = '${value}'`],
    ['.env', `DATABASE_URL=mysql://app:${value}@db/main`],
  ])('%s, variant %#: the value is a secret wherever it turns up', async (name, content) => {
    const { starred } = open(tempFolder({ [name]: content, '.gitignore': '*' }))
    expect(await starred(`login with ${value} failed`)).toBe('login with * failed')
  })

  test.each([
    ['JWT_SECRET=%', 'my-very-own-words'],
    ['ADMIN_PASSWORD=%', 'correcthorse'],
    ['MAPS_URL=https://maps.corp.io/v1?key=%&a=1', noise(20)],
    ['WHATEVER=%', noise(32)],
  ])('%s is credential-like', async (line, secret) => {
    const { starred } = open(tempFolder({ '.env': line.replace('%', secret) }))
    expect(await starred(secret)).toBe('*')
  })

  test('a password that is also a word is masked only where it is assigned', async () => {
    const { starred } = open(tempFolder({ '.env': 'SMTP_PASS=sunshine' }))
    expect(await starred('SMTP_PASS=sunshine\nsunshine today')).toBe('SMTP_PASS=*\nsunshine today')
  })

  test('files that change or appear later count at once', async () => {
    const { starred, root, watcher } = open(tempFolder({ '.env': '' }))
    const both = `${noise(16)} ${noise(17)}`
    expect(await starred(both)).toBe(both)
    writeFiles(root, { '.env': `A_KEY=${noise(16)}`, 'new/deep/.env': `B_KEY=${noise(17)}` })
    await watcher.sync()
    expect(await starred(both)).toBe('* *')
  })
})

describe('private keys', () => {
  const pemOf = (type, options, encoding = {}) =>
    generateKeyPairSync(type, options).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
      ...encoding,
    })
  const pem = pemOf('rsa', { modulusLength: 2048 })
  const lines = pem.trim().split('\n')
  const prefixed = (prefix) => lines.map((line, at) => prefix(at + 1) + line).join('\n')
  const partsOf = (key) => key.match(/^[\w+/]{6,}=*$/gm)

  test.each([
    ['whole', pem],
    ['with CRLF', pem.replaceAll('\n', '\r\n')],
    ['with line numbers', prefixed((n) => `${n}\t`)],
    [
      'as search results',
      prefixed((n) => `src/main/resources/certificates/production/keys/a.txt:${n}:`),
    ],
    ['as a diff', prefixed(() => '+')],
    ['in JSON', JSON.stringify({ private_key: pem })],
    ['in JSON within JSON', JSON.stringify(JSON.stringify({ private_key: pem }))],
    ['on one line', lines.join(' ')],
    ['as joined strings', lines.map((line) => `  "${line}\\n" +`).join('\n')],
    ['only its start', lines.slice(0, 4).join('\n')],
    ['only its end', lines.slice(-4).join('\n')],
    ['only its last line', lines.slice(-2).join('\n')],
    ['cut in the middle of a line', `${lines.slice(0, 3).join('\n').slice(0, -40)}\n... cut`],
  ])('%s', async (_, text) => {
    const { screen, ask } = open()
    const sent = await screen(text)
    expect(partsOf(pem).filter((line) => sent.includes(line.slice(0, 20)))).toEqual([])
    expect(sent.split('\n')).toHaveLength(text.split('\n').length)
    expect(ask.mock.calls).toEqual([[[expect.objectContaining({ label: 'PRIVATE_KEY' })]]])
  })

  test('short and encrypted keys', async () => {
    const encrypted = pemOf(
      'ec',
      { namedCurve: 'P-256' },
      { type: 'sec1', cipher: 'aes-128-cbc', passphrase: 'a' },
    )
    for (const key of [pemOf('ed25519'), encrypted]) {
      const sent = await open().screen(key)
      expect(partsOf(key).filter((line) => sent.includes(line))).toEqual([])
    }
  })

  test('the middle of a key file in the folder, with neither marker', async () => {
    const { starred } = open(tempFolder({ 'certs/server.key': pem }))
    expect(await starred(`5\t${lines[4]}\n6\t${lines[5]}`)).toBe('5\t*\n6\t*')
  })

  test('a certificate beside a key is left alone, and the file can be written back', async () => {
    const certificate = pem
      .replaceAll('PRIVATE KEY', 'CERTIFICATE')
      .replace(/^[^-]+$/m, `${noise(64)}\n${noise(64, 'b')}`)
    const { screen, secrets, root } = open(tempFolder({ 'both.txt': certificate + pem }))
    const sent = await screen(certificate + pem)
    expect(sent).toContain(certificate)
    expect(await secrets.unmask(sent, join(root, 'both.txt'))).toBe(certificate + pem)
  })
})

describe('answers and masks', () => {
  test('an answer and its mask outlive a restart, and the secret is not stored', async () => {
    const first = open(tempFolder({ 'a.ts': `token = '${TOKEN}'` }))
    const sent = await first.screen(`token = '${TOKEN}'`)
    expect(JSON.stringify(first.ask.mock.calls)).not.toContain(TOKEN.slice(4, 12))
    expect(readFileSync(join(first.dataDir, 'secrets.json'), 'utf8')).not.toContain(TOKEN.slice(-4))

    const second = open(first.root, first.dataDir)
    expect(await second.secrets.unmask(`const ${sent}`, join(first.root, 'a.ts'))).toBe(
      `const token = '${TOKEN}'`,
    )
    expect(await second.screen(`token = '${TOKEN}'`)).toBe(sent)
    expect(second.ask).not.toHaveBeenCalled()
  })

  test('each secret keeps its own answer until it is forgotten; Stop remembers nothing', async () => {
    const { starred, ask, secrets } = open()
    const [other, third] = [SAMPLES.npm[0], SAMPLES.groq[0]]
    ask
      .mockResolvedValueOnce(null)
      .mockResolvedValueOnce('reveal')
      .mockResolvedValueOnce('withhold')
    expect(await starred(TOKEN)).toContain('withheld')
    expect(await starred(TOKEN)).toBe(TOKEN)
    expect(await starred(third)).toContain('withheld')
    expect(await starred(`${TOKEN} ${other}`)).toBe(`${TOKEN} *`)
    expect(await starred(`${TOKEN} ${third}`)).toContain('withheld')
    expect(ask).toHaveBeenCalledTimes(4)
    secrets.answers.forget(secrets.answers.list()[0].id)
    expect(await starred(TOKEN)).toBe('*')
  })

  test('a secret may move to a .env file but not be copied elsewhere, and no mask is written', async () => {
    const { screen, secrets, root } = open(tempFolder({ 'a.ts': TOKEN }))
    const mask = await screen(TOKEN)
    expect(secrets.hasMask(`curl -H ${mask}`)).toBe(true)
    expect(await secrets.unmask(`A=${mask}`, join(root, '.env'))).toBe(`A=${TOKEN}`)
    for (const name of ['README.md', '.env.example']) {
      await expect(secrets.unmask(mask, join(root, name))).rejects.toThrow('nothing was written')
    }
    for (const wrong of [
      mask.slice(0, -3),
      mask.replace(/.{4}$/, 'zzzz'),
      `MASKED_SECRET_${'0'.repeat(12)}`,
    ]) {
      await expect(secrets.unmask(wrong, join(root, 'a.ts'))).rejects.toThrow('nothing was written')
    }
  })
})
