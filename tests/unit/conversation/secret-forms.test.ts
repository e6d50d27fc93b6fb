import { expect, test } from 'vitest'
import { asJson, asMarkdown } from '../../../src/main/log/export.ts'
import { inEnglish } from '../../../src/main/tools/english.ts'
import { Session } from '../../support/engine.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'

/** Runs the calls, has every secret masked, and gives the results and the number of questions. */
async function resultsOf(files, calls) {
  const session = await Session.start({ files, mode: hasBubblewrap ? 'auto' : 'ask' })
  for (const [name, input] of calls) session.model.willCall(name, input)
  await session.send('Go')
  let questions = 0
  const hasPaused = () => session.status.approvals[0] ?? session.conversation.activity === 'idle'
  for (; (await session.until(hasPaused)) !== true; questions++) await session.approve()
  return { texts: session.entries('result').map(({ text }) => text), questions }
}

const readAll = (files) =>
  resultsOf(
    files,
    Object.keys(files).map((path) => ['read_file', { path }]),
  )

test('logins are masked in the other files that hold them, and the rest stays readable', async () => {
  const { texts } = await readAll({
    '.netrc': 'machine shown.org login me password hidden-one\n',
    '.pgpass': 'shown.org:5432:db:me:hiddentwo\r\n',
    'config/secrets.yaml': 'host: shown.org\ndb:\n  password: hidden3 # old\n',
    'client_secret.json': '{"host":"shown.org","client_secret":"hidden4"}',
    'prod.tfvars': 'host = "shown.org"\ndb_password = "hidden5"\n',
    '.pypirc': '[shown.org]\npassword = hidden6\n',
  })
  expect(texts).toHaveLength(6)
  for (const text of texts) {
    expect(text).toMatch(/shown\.org.*MASKED_SECRET_/s)
    expect(text).not.toContain('hidden')
  }
})

test('a template, a translation or plain settings under such a name ask nothing', async () => {
  const { questions } = await readAll({
    'chart/secrets.yaml': 'kind: Secret\ndata:\n  password: {{ .Values.password | b64enc }}\n',
    'en/secrets.json': '{"password": "Password", "addSecret": "Add a secret", "token": "令牌"}',
    '.npmrc': 'node-linker=hoisted\n//registry.example.com/:_authToken=${NPM_TOKEN}\n',
    'dev.tfvars': 'instance_type = "t3.micro"\nami = "ami-0c55b159cbfafe1f0"\n',
  })
  expect(questions).toBe(0)
})

test.runIf(hasBubblewrap)(
  'a .env file that is cut short, dumped or laid out anew is masked',
  async () => {
    const commands = [
      'cut -c1-23 .env',
      'od -c .env',
      'od -Ax -tx1z .env',
      "od -An -tx1 .env | tr -d ' \\n'",
      "tr = ' ' < .env",
      '. ./.env; echo "logging in with ${ADMIN_PASS:-none}."',
    ]
    const { texts } = await resultsOf(
      { '.env': 'DB_PASSWORD=Tr0ub4dor-9xQ7\nADMIN_PASS=sunshine\n' },
      commands.map((command) => ['bash', { command }]),
    )
    expect(texts).toHaveLength(commands.length)
    for (const text of texts) {
      expect(text).toContain('MASKED_SECRET_')
      expect(text.replace(/MASKED_SECRET_\w+|\s/g, '')).not.toMatch(/Tr0u|shine|54723075/)
    }
  },
)

test('a title and an export hold no secret that was masked or taken back', async () => {
  const session = await Session.start({ files: { '.env': 'PASS=hidden-9xQ7\n' } })
  await session.send('first hidden-9xQ7')
  await session.deny()
  await session.finished()
  const files = Object.entries({ '.env.local': 'PORT=1\nPASS=hidden-4kZ2', 'a.txt': 'plain' }).map(
    ([name, text]) => ({ name, base64: btoa(text) }),
  )
  await session.conversation.send({ text: 'Log in with hidden-9xQ7', files })
  await session.approve()
  await session.approve()
  await session.finished()
  const { transcript, summary } = session.conversation
  expect(summary.title).toMatch(/^Log in with MASKED_SECRET_/)
  for (const text of [asMarkdown(transcript, inEnglish), asJson(transcript)]) {
    expect(text).toMatch(/PORT=1.*PASS=MASKED_SECRET_.*plain/s)
    expect(text).not.toContain('hidden')
  }
})
