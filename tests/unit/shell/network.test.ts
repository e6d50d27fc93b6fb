import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { matchesHost } from '../../../src/main/policy/matching.ts'
import { has, hasBubblewrap, hostServer, ok, openShell, useHome } from './harness.ts'

vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '127.0.0.1', family: 4 }] }))

const PATIENCE = { timeout: 20_000 }
const allow = async () => true
const SERVER = `require('http').createServer((_, response) => response.end('from inside'))
  .listen(Number(process.argv[2]), process.argv[3], function () {
    require('fs').writeFileSync('port', String(this.address().port))
    console.log('ready')
  })`

test('a rule for a port of this machine covers its usual names, and no other port', () => {
  expect(matchesHost('localhost:5432', '127.0.0.1', 5432)).toBe(true)
  expect(matchesHost('127.0.0.1:5432', '::1', 5432)).toBe(true)
  expect(matchesHost('localhost:5432', '127.0.0.1', 5433)).toBe(false)
})

describe.skipIf(!hasBubblewrap || !has('curl'))('the network (needs bubblewrap and curl)', () => {
  test('is closed to a client that ignores the proxy, unless the person allows it', async () => {
    const { url, port, requests } = await hostServer()
    const { text, askHost } = openShell()
    expect(await text(`curl -sS --noproxy '*' ${url} | tail -1`)).toContain(
      `did not allow network access to 127.0.0.1:${port}`,
    )
    expect(askHost).toHaveBeenCalledTimes(1)
    expect(requests).toEqual([])
  })

  test('any client reaches a server that the person started later, after one question', async () => {
    const { text, askHost } = openShell({ askHost: allow })
    await text('true')
    const { url, port } = await hostServer()
    const direct = `exec 4<>/dev/tcp/localhost/${port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&4; tail -1 <&4`
    expect(await text(`${direct}; echo; curl -s ${url.replace('127.0.0.1', 'localhost')}`)).toBe(
      ok('from the host\nfrom the host'),
    )
    expect(askHost.mock.calls).toEqual([['127.0.0.1', port, expect.any(AbortSignal)]])
  })

  test('one command’s answer does not let another through', async () => {
    const { url, requests } = await hostServer()
    const { text, askHost, process } = openShell()
    askHost.mockResolvedValueOnce(true)
    const get = `curl -s --noproxy '*' ${url}`
    await text(`${get}; until [ -e go ]; do sleep 0.05; done; ${get}; sleep 300`, {
      background: true,
    })
    await expect.poll(() => requests, PATIENCE).toHaveLength(1)
    expect(await text(`${get}; touch go`)).toContain('did not allow')
    await expect.poll(() => requests, PATIENCE).toHaveLength(2)
    expect(await process({ id: 'p1' })).not.toContain('did not allow')
    expect(askHost).toHaveBeenCalledTimes(2)
  })

  test('a client that looks a name up itself asks for that host, and the look-up asks nobody', async () => {
    const { text, askHost } = openShell()
    expect(await text('getent hosts site.test >/dev/null')).toBe('[exit status 0]')
    expect(askHost).not.toHaveBeenCalled()
    expect(await text(`curl -s --noproxy '*' https://site.test/`)).toContain('did not allow')
    expect(askHost.mock.calls).toEqual([['site.test', 443, expect.any(AbortSignal)]])
  })

  test('a block is explained whatever the exit status, and talk of one is not', async () => {
    const { text } = openShell({ files: { log: 'Network is unreachable\nConnection refused' } })
    expect(await text('(: <>/dev/tcp/site.test/5432) 2>&1 | tail -1')).toMatch(
      /reaches site.test only on ports[^]*status 0/,
    )
    expect(await text('(: <>/dev/tcp/site.test/5432) 2>/dev/null; true')).toContain('only on ports')
    expect(await text('cat log 2>/dev/null')).not.toContain('sandbox')
    expect(await text('cat log; false')).not.toContain('sandbox')
  })

  test('asks once for each command, over plain HTTP and through a tunnel', async () => {
    const { url, port, requests } = await hostServer()
    const { text, askHost } = openShell({ askHost: allow })
    const command = `curl -s -d x -H 'Host: other.test' '${url}/a?b'; echo; curl -s --proxytunnel ${url}`
    expect(await text(command)).toBe(ok('from the host\nfrom the host'))
    expect(askHost.mock.calls).toEqual([['127.0.0.1', port, expect.any(AbortSignal)]])
    expect(requests[0]).toMatchObject({ url: '/a?b', headers: { host: `127.0.0.1:${port}` } })
    expect(requests[0].headers['proxy-authorization']).toBeUndefined()
    await text(command)
    expect(askHost).toHaveBeenCalledTimes(2)
  })

  test('a denied host gets nothing, and the model is told', async () => {
    const { url, port, requests } = await hostServer()
    const { text, askHost } = openShell()
    const result = await text(`curl -s ${url}; curl -s --proxytunnel ${url}`)
    expect(result).toContain(`did not allow network access to 127.0.0.1:${port}`)
    expect(askHost).toHaveBeenCalledTimes(1)
    expect(requests).toEqual([])
  })

  test('allowing a name does not allow this machine behind it', async () => {
    const { port, requests } = await hostServer()
    const { text, askHost } = openShell({ askHost: async (host) => host === 'site.test' })
    expect(await text(`curl -s http://site.test:${port}`)).toContain('did not allow')
    expect(askHost.mock.calls.map(([host]) => host)).toEqual(['site.test', '127.0.0.1'])
    expect(requests).toEqual([])
  })

  test('the timeout stands still while the person decides', async () => {
    const { url } = await hostServer()
    const { text } = openShell({ askHost: () => delay(2500, true) })
    expect(await text(`curl -s ${url}`, { timeout: 2 })).toBe(ok('from the host'))
  })

  test('a client that gives up before the person answers is told so, and gets through once', async () => {
    const { url, port, requests } = await hostServer()
    const { text, askHost } = openShell({ askHost: () => delay(1000, true) })
    const command = `curl -s -m 0.3 --noproxy '*' ${url} | head`
    expect(await text(command)).toContain(
      `localhost:${port}, so nothing reached that. They have allowed`,
    )
    expect(requests).toEqual([])
    await text('true')
    expect(await text(command)).toBe(ok('from the host'))
    expect(askHost).toHaveBeenCalledTimes(1)
    askHost.mockImplementation(() => delay(1000, false))
    expect(await text(command)).toContain('did not allow')
  })

  test('a late answer does not hold for the same words in another directory', async () => {
    const { url } = await hostServer()
    const script = `curl -s -m 0.3 ${url}`
    const files = { 'a/get.sh': script, 'b/get.sh': script }
    const { text, askHost, root } = openShell({ files, askHost: () => delay(1000, true) })
    for (const command of ['cd a', 'sh get.sh', 'cd ../b', 'sh get.sh']) await text(command)
    expect(askHost).toHaveBeenCalledTimes(2)
    await text(`cd ${root}/a; sh get.sh`)
    expect(await text(`cd ${root}/a; sh get.sh`)).toBe(ok('from the host'))
  })

  test('what a client sends as it ends arrives, or is said not to', async () => {
    const { port, requests } = await hostServer()
    const { text, askHost } = openShell({ askHost: allow })
    const send = (path) => `printf 'GET ${path} HTTP/1.0\\r\\n\\r\\n' >/dev/tcp/127.0.0.1/${port}`
    for (const path of ['/1', '/2', '/3']) expect(await text(send(path))).toBe('[exit status 0]')
    askHost.mockImplementation(() => delay(1000, true))
    expect(await text(send('/4'))).toContain('nothing reached')
    await text(send('/4'))
    await expect.poll(() => requests.map(({ url }) => url)).toEqual(['/1', '/2', '/3', '/4'])
  })

  async function pausedServer() {
    const { server, port } = await hostServer()
    const got = { bytes: 0, isClosed: false }
    const { promise: reading, resolve: read } = Promise.withResolvers()
    server.removeAllListeners('connection').on('connection', (socket) => {
      onTestFinished(() => socket.destroy())
      socket.on('error', () => {})
      void reading.then(() => socket.on('data', (chunk) => (got.bytes += chunk.length)))
      socket.on('end', () => (got.isClosed = true))
    })
    return { port, got, read }
  }

  /** Fills every buffer on the way, and prints how much they took. */
  const fill = (port) => `perl -MIO::Socket -e '$s = IO::Socket::INET->new("127.0.0.1:${port}");
    $s->blocking(0); for (1..60) { $n += $w while $w = syswrite($s, "x" x 65536); select(undef, undef, undef, .01) }
    print "sent $n\\n"'`

  test('an upload arrives whole at a server that reads only after the command has ended', async () => {
    const [{ port, got, read }, other] = [await pausedServer(), await hostServer()]
    const { text } = openShell({ askHost: async (_, at) => at === port || delay(1500, false) })
    const result = await text(`curl -s -m 0.1 ${other.url}; ${fill(port)}`)
    read()
    const bytes = Number(/^sent (\d+)/.exec(result)[1])
    await expect.poll(() => got, { timeout: 20_000 }).toEqual({ bytes, isClosed: true })
  })

  test('an upload outlasts the idle time of its shell', async () => {
    const { port, got, read } = await pausedServer()
    const { text } = openShell({ askHost: allow, idleLimits: { timeoutMs: 30, maxPools: 4 } })
    const bytes = Number(/^sent (\d+)/.exec(await text(fill(port)))[1])
    await delay(1500)
    read()
    await expect.poll(() => got, { timeout: 20_000 }).toEqual({ bytes, isClosed: true })
  })

  test('an upload is cut when its command times out', async () => {
    const { port, got, read } = await pausedServer()
    const { text } = openShell({ askHost: allow })
    const result = await text(`${fill(port)}; sleep 300`, { timeout: 3 })
    read()
    await expect.poll(() => got.isClosed, { timeout: 20_000 }).toBe(true)
    expect(got.bytes).toBeLessThan(Number(/^sent (\d+)/.exec(result)[1]))
  })

  test('a last send arrives although another command’s connection has closed meanwhile', async () => {
    const { port, requests } = await hostServer()
    const { text } = openShell({ askHost: allow })
    const target = `/dev/tcp/127.0.0.1/${port}`
    for (const path of ['1', '2', '3']) {
      await text(`exec 3<>${target}; until [ -e ${path} ]; do sleep .05; done`, {
        background: true,
      })
      await text(`touch ${path}; sleep .4; printf 'GET /${path} HTTP/1.0\\r\\n\\r\\n' >${target}`)
    }
    await expect.poll(() => requests.map(({ url }) => url)).toEqual(['/1', '/2', '/3'])
  })

  test('a background client’s open question is not another command’s concern', async () => {
    const { url } = await hostServer()
    const { text } = openShell({ askHost: () => new Promise(() => {}) })
    await text(`while :; do curl -s --noproxy '*' -m 0.5 ${url}; done`, { background: true })
    expect(await text('sleep 1.2; echo one')).toBe(ok('one'))
  })

  test('late answers add up, so that a command gets through two servers', async () => {
    const [first, second] = [await hostServer(), await hostServer()]
    const { text, askHost } = openShell({ askHost: () => delay(1500, true) })
    const command = `curl -s -m 0.6 -o /dev/null ${first.url} && curl -s -m 0.6 ${second.url}`
    await text(command)
    await text(command)
    expect(await text(command)).toBe(ok('from the host'))
    expect(askHost).toHaveBeenCalledTimes(2)
  })

  test('a request is said to be unsent only if it is', async () => {
    const [first, second] = [await hostServer(), await hostServer()]
    const askHost = (_host, port) => delay(port === first.port ? 1000 : 1600, true)
    const { text } = openShell({ askHost })
    const post = ({ url }) => `curl -s -m 0.3 --noproxy '*' -d a ${url}`
    expect(await text(`${post(first)}; ${post(second)}`)).toContain('nothing reached')
    expect([...first.requests, ...second.requests]).toEqual([])
    expect(await text(`sleep 30 & ${post(first)}`)).toContain('was then passed on')
    expect(await text(`${post(second)}; sleep 2`)).toContain('was then passed on')
    expect([first, second].map(({ requests }) => requests.length)).toEqual([1, 1])
  })

  test('a background client’s question outlasts it too, until it is stopped', async () => {
    const { url } = await hostServer()
    const { text, process, askHost } = openShell({ askHost: () => delay(1500, true) })
    await text(`curl -s -m 0.3 ${url}`, { background: true })
    expect(await process({ id: 'p1', wait: 20 })).toContain('They have allowed it')
    askHost.mockImplementation(() => new Promise(() => {}))
    await text(`curl -s -m 0.3 ${url}/other`, { background: true })
    expect(await process({ id: 'p2', stop: true })).toContain('p2 has ended')
  })

  test('a client that sends the proxy’s login as the site’s gets through, without it', async () => {
    const { url, requests } = await hostServer()
    const { text } = openShell({ askHost: allow })
    const client = `http.get(process.env.http_proxy, { path: '${url}/', agent: new http.Agent() }, (answer) => answer.pipe(process.stdout))`
    expect(await text(`node --no-warnings -e "${client}"`)).toBe(ok('from the host'))
    expect(requests[0].headers.authorization).toBeUndefined()
  })

  test('a script that succeeds without a host does not wait for the answer', async () => {
    const files = { 'build.sh': 'curl -s -m 0.3 http://updates.test/; echo built' }
    const { text, askHost } = openShell({ files, askHost: () => new Promise(() => {}) })
    expect(await text('sh build.sh')).toBe(ok('built'))
    expect(askHost.mock.calls[0][2].aborted).toBe(true)
  })

  test('Stop withdraws a question that has outlived its command', async () => {
    const { url } = await hostServer()
    const { text, askHost } = openShell({ askHost: () => new Promise(() => {}) })
    await text('true')
    await text(`curl -s -m 0.3 ${url}`, { signal: AbortSignal.timeout(1500) })
    expect(askHost.mock.calls[0][2].aborted).toBe(true)
  })

  test('Stop withdraws the question', async () => {
    const { url } = await hostServer()
    const stop = new AbortController()
    const { text, askHost } = openShell({ askHost: () => new Promise(() => stop.abort()) })
    expect(await text(`curl -s ${url}`, { signal: stop.signal })).toContain('Stopped')
    expect(askHost.mock.calls[0][2].aborted).toBe(true)
  })

  test('an allowed host is reached through the person’s own proxy', async () => {
    const site = await hostServer()
    const proxy = await hostServer()
    const tunnels = []
    proxy.server.on('connect', (request, socket) => {
      tunnels.push(request.url)
      socket.write('HTTP/1.1 200 OK\r\n\r\n')
      site.server.emit('connection', socket)
    })
    const home = useHome()
    vi.stubEnv('https_proxy', proxy.url)
    const { text, askHost } = openShell({ home, askHost: allow })
    expect(await text('curl -s http://site.test/')).toBe(ok('from the host'))
    expect(await text(`curl -s --noproxy '*' http://site.test/`)).toBe(ok('from the host'))
    expect(askHost.mock.calls[0].slice(0, 2)).toEqual(['site.test', 80])
    expect(tunnels).toEqual(['site.test:80', 'site.test:80'])
  })

  test('a server inside is there for later commands and for the person’s browser', async () => {
    const { text, shell, askHost } = openShell({ files: { 'server.cjs': SERVER } })
    await text('node server.cjs 0 127.0.0.1', { background: true })
    await expect.poll(() => shell.processes()[0].urls, PATIENCE).toHaveLength(1)
    const [url] = shell.processes()[0].urls
    expect(await (await fetch(url)).text()).toBe('from inside')

    // A new repository makes the next command start in a new sandbox.
    await text('git init -q')
    const command = `u=localhost:$(cat port); curl -s $u; echo; curl -s --noproxy '*' $u`
    expect(await text(command)).toBe(ok('from inside\nfrom inside'))

    await shell.stopProcess('p1')
    expect(shell.processes()[0]).toMatchObject({ isRunning: false, urls: [] })
    await expect(fetch(url)).rejects.toThrow()
    expect(await text('curl -s localhost:$(cat port)')).toMatch(/exit status (52|56)/)
    expect(askHost).not.toHaveBeenCalled()
  })

  test('a server started with & gets another port where the host has its own in use', async () => {
    const { port, requests } = await hostServer()
    const { text, shell } = openShell({ files: { 'server.cjs': SERVER } })
    expect(await text(`node server.cjs ${port}`)).toContain('frees it for your next command')
    await text(`node server.cjs ${port} >/dev/null &`)
    await expect.poll(() => shell.processes()[0].urls, PATIENCE).toHaveLength(1)
    expect(await (await fetch(shell.processes()[0].urls[0])).text()).toBe('from inside')
    expect(await text(`curl -s localhost:${port}`)).toBe(ok('from inside'))
    expect(requests).toEqual([])
  })
})
