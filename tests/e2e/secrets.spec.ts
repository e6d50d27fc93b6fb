import { expect, test } from '../support/app.ts'

const PASSWORD = 'Tr0ub4dor-9xQ7'
const ENV = `DB_PASSWORD=${PASSWORD}\r\nPORT=3000\r\n`

const everythingSent = (model) => JSON.stringify(model.requests.map(({ body }) => body))

test('a masked secret never reaches the provider, and its file can be edited after a restart', async ({
  launch,
  model,
  project,
}) => {
  project.write('.env', ENV)
  model.willCall('read_file', { path: '.env' })
  model.willSay('Seen.')
  const app = await launch({ args: ['--prompt', 'Read the settings'] })
  await expect(app.approval).toContainText('DB_PASSWORD')
  await app.approve()
  await expect(app.chat).toContainText('Seen.')
  const [line] = /DB_PASSWORD=\w+/.exec(model.lastToolResult())
  await app.quit()

  const again = await launch()
  model.willCall('edit_file', {
    path: '.env',
    old_text: `${line}\nPORT=3000`,
    new_text: `PORT=4000\n${line}`,
  })
  model.willCall('read_file', { path: '.env' })
  model.willSay('Changed.')
  await again.send('Use port 4000')
  await again.approve()
  await expect(again.chat).toContainText('Changed.')

  expect(project.read('.env')).toBe(`PORT=4000\r\nDB_PASSWORD=${PASSWORD}\r\n`)
  expect(model.lastToolResult()).toContain(line)
  expect(everythingSent(model)).not.toContain(PASSWORD)
})

test('Deny withholds a secret until the answer is forgotten; another button sends it as it is', async ({
  launch,
  model,
  project,
}) => {
  project.write('.env', ENV)
  model.willCall('bash', { command: 'cut -d= -f2 .env' })
  model.willSay('Withheld.')
  const app = await launch({ args: ['--prompt', 'Show the values'] })
  await app.approve()
  await expect(app.approval).toContainText('DB_PASSWORD')
  await app.deny()
  await expect(app.chat).toContainText('Withheld.')
  expect(everythingSent(model)).not.toContain(PASSWORD)

  await app.menu('settings')
  await app.dialog.getByRole('tab', { name: 'Rules' }).click()
  await app.dialog.getByRole('button', { name: 'Forget the answer for DB_PASSWORD' }).click()
  await expect(app.dialog).not.toContainText('DB_PASSWORD')
  await app.dialog.getByRole('button', { name: 'Close' }).click()

  model.willCall('read_file', { path: '.env' })
  model.willSay('Revealed.')
  await app.send('Read it')
  await app.approval.getByRole('button', { name: 'Send as it is' }).click()
  await expect(app.chat).toContainText('Revealed.')
  expect(model.lastToolResult()).toContain(PASSWORD)
})
