import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createSocketServer } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { systemProxy } from '../../../src/main/shell/sandbox/network/system-proxy.ts'
import { download } from '../../../src/main/tools/web/download.ts'

// No name is looked up, and the machine's own proxy stays out of it.
vi.mock('node:dns/promises', () => ({ lookup: () => Promise.reject(new Error('went direct')) }))
vi.mock('../../../src/main/shell/login-environment.ts', () => ({
  loginEnvironment: async () => ({}),
}))

const site = createServer((_, response) => response.end('the page'))

async function fetchThrough(proxy, answer) {
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  const resolve = vi.spyOn(systemProxy, 'resolve')
  resolve.mockResolvedValue(answer.replace('*', `127.0.0.1:${proxy.address().port}`))
  onTestFinished(() => {
    resolve.mockRestore()
    proxy.close()
  })
  const access = { isOwnServer: async () => false }
  const { bytes } = await download(
    new URL('http://site.test/'),
    true,
    access,
    new AbortController().signal,
  )
  return bytes.toString()
}

const socks = (asked, reply) =>
  createSocketServer((socket) =>
    socket.once('data', () => {
      socket.write(Buffer.of(5, 0))
      socket.once('data', (request) => {
        asked.push(
          `${request.subarray(5, -2).toString()}:${request.readUInt16BE(request.length - 2)}`,
        )
        if (!reply) return void socket.end()
        socket.write(Buffer.from(reply))
        site.emit('connection', socket)
      })
    }),
  )

test('a page comes through the system’s HTTP proxy', async () => {
  const asked = []
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.push(url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    site.emit('connection', socket)
  })
  expect(await fetchThrough(proxy, 'PROXY *;DIRECT')).toBe('the page')
  expect(asked).toEqual(['site.test:80'])
})

test('or through its SOCKS proxy, which is given the name', async () => {
  const asked = []
  const proxy = socks(asked, [5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
  expect(await fetchThrough(proxy, 'SOCKS5 *;SOCKS *;DIRECT')).toBe('the page')
  expect(asked).toEqual(['site.test:80'])
})

test('a proxy that hangs up is named, and a host that the system exempts goes direct', async () => {
  await expect(fetchThrough(socks([]), 'SOCKS5 *')).rejects.toThrow('own proxy hung up')
  await expect(fetchThrough(socks([]), 'DIRECT;SOCKS5 *')).rejects.toThrow('went direct')
})
