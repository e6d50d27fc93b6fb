import { once } from 'node:events'
import { createServer } from 'node:http'

/** A web server of the test's own. A route is a page's HTML, or a function that answers. */
export async function startSite(routes = {}) {
  const site = { url: '', host: '', routes, connections: 0, seen: [], close: () => {} }
  const server = createServer((request, response) => {
    site.seen.push(request.url)
    const route = site.routes[request.url.split('?')[0]]
    if (typeof route === 'function') return route(request, response)
    response.writeHead(route ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(route)
  })
  server.on('connection', () => site.connections++)
  server.on('upgrade', (request, socket) => {
    site.seen.push(request.url)
    socket.destroy()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  site.host = `127.0.0.1:${server.address().port}`
  site.url = `http://${site.host}`
  site.close = () => server.close().closeAllConnections()
  return site
}
