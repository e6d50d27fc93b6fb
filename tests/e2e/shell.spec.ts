import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, test } from '../support/app.ts'
import { hasBubblewrap } from '../support/sandbox.ts'

test.skip(!hasBubblewrap, 'needs bubblewrap')

test('a command that reaches for a host waits until I allow it', async ({ app, model }) => {
  const site = createServer((_request, response) => response.end('from the site'))
  await once(site.listen(0, '127.0.0.1').unref(), 'listening')
  model.willCall('bash', { command: `curl -s http://127.0.0.1:${site.address().port}` })
  model.willSay('Fetched.')

  await app.send('Fetch the page')
  await app.approve()
  await expect(app.approval).toContainText('127.0.0.1')
  await app.approve()

  await expect(app.chat).toContainText('Fetched.')
  await expect(app.chat).toContainText('Allowed to reach 127.0.0.1')
  expect(model.lastToolResult()).toBe('from the site\n[exit status 0]')
  site.close()
})

test('a command holds nothing of the app, and ends when the app is killed', async ({
  app,
  model,
}) => {
  const sleep = `sleep 300.${process.pid}`
  const isSleeping = () => spawnSync('pgrep', ['-fx', sleep]).status === 0
  model.willCall('bash', { command: `env | grep -c test-key; ls -m /dev/fd/; setsid ${sleep} &` })
  model.willSay('Started.')

  await app.send('Start it')
  await app.approve()
  await expect(app.chat).toContainText('Started.')
  expect(model.lastToolResult()).toMatch(/^0\n0, 1, 2, 3\n.*background as p1/)
  expect(isSleeping()).toBe(true)

  await app.kill()
  await expect.poll(isSleeping).toBe(false)
})
