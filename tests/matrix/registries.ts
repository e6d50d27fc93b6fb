// Each registry is a folder of files, laid out as its protocol says, behind one plain server.
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'

export const NAMES = ['alpha', 'beta', 'gamma']
export const greeting = (name: string): string => `hello from ${name}`

type Files = Record<string, string | Buffer | object>

export function write(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content)
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content))
  }
}

/** It also plays the person's own proxy, behind which every host is this server. */
export async function serveFolder(folder: string) {
  const downloads: string[] = []
  const routes = new Map()
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://any')
    if (routes.has(pathname)) return routes.get(pathname)(request, response)
    const path = join(folder, decodeURIComponent(pathname).replace(/\/$/, '/index.html'))
    const summed = path.replace(/\.sha1$/, '')
    if (summed !== path && existsSync(summed))
      return response.end(hash('sha1', readFileSync(summed)))
    if (!existsSync(path) || !statSync(path).isFile()) return response.writeHead(404).end()
    downloads.push(pathname)
    const type = path.endsWith('.html') ? 'text/html' : 'application/octet-stream'
    response.setHeader('content-type', type).end(readFileSync(path))
  })
  server.on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    server.emit('connection', socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  return { url: `http://127.0.0.1:${server.address().port}`, downloads, routes, close }
}

const ZIP = `import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as archive:
    for name in sys.argv[2:]: archive.write(name)`

function pack(site: string, path: string, files: Files): Buffer {
  const [cwd, archive] = [join(site, 'sources', path), join(site, path)]
  write(cwd, files)
  mkdirSync(dirname(archive), { recursive: true })
  const [program, ...args] = /\.(zip|whl)$/.test(path) ? ['python3', '-c', ZIP] : ['tar', 'czf']
  execFileSync(program, [...args, archive, ...Object.keys(files)], { cwd })
  return readFileSync(archive)
}

export function publishToNpm(site: string, url: string): void {
  for (const name of NAMES) {
    const manifest = { name, version: '1.0.0' }
    const tarball = pack(site, `files/${name}.tgz`, {
      'package/package.json': manifest,
      'package/index.js': `module.exports = '${greeting(name)}'`,
    })
    const dist = {
      tarball: `${url}/files/${name}.tgz`,
      shasum: hash('sha1', tarball),
      integrity: `sha512-${hash('sha512', tarball, 'base64')}`,
    }
    const versions = { '1.0.0': { ...manifest, dist } }
    const time = { '1.0.0': '2020-01-01T00:00:00Z' }
    write(site, { [name]: { name, 'dist-tags': { latest: '1.0.0' }, versions, time } })
  }
}

export function publishToPypi(site: string): void {
  for (const name of NAMES) {
    const [file, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`]
    const wheel = pack(site, `files/${file}`, {
      [`${name}.py`]: `TEXT = '${greeting(name)}'\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
    })
    const link = `<a href="/files/${file}#sha256=${hash('sha256', wheel)}">${file}</a>`
    write(site, { [`simple/${name}/index.html`]: `<!DOCTYPE html>${link}` })
  }
}

export function publishCrates(site: string, url: string): void {
  write(site, { 'config.json': { dl: `${url}/files/{crate}.crate` } })
  for (const name of NAMES) {
    const crate = pack(site, `files/${name}.crate`, {
      [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`,
      [`${name}-1.0.0/src/lib.rs`]: `pub const TEXT: &str = "${greeting(name)}";`,
    })
    const entry = { name, vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) }
    write(site, { [`${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: entry })
  }
}

export function publishGoModules(site: string): void {
  for (const name of NAMES) {
    const module = `example.test/${name}`
    const manifest = `module ${module}\n\ngo 1.18\n`
    pack(site, `${module}/@v/v1.0.0.zip`, {
      [`${module}@v1.0.0/go.mod`]: manifest,
      [`${module}@v1.0.0/text.go`]: `package ${name}\nconst Text = "${greeting(name)}"\n`,
    })
    write(join(site, module, '@v'), {
      list: 'v1.0.0\n',
      'v1.0.0.info': { Version: 'v1.0.0' },
      'v1.0.0.mod': manifest,
    })
  }
}

export const coordinates = (name: string): string =>
  `<groupId>example</groupId><artifactId>${name}</artifactId><version>1.0</version>`

/** Maven's own plugins come from the repository that Debian's packages install. */
export function publishToMaven(site: string): void {
  execFileSync('cp', ['-rs', '/usr/share/maven-repo', site])
  for (const name of NAMES) {
    const path = `example/${name}/1.0/${name}-1.0`
    pack(site, `${path}.zip`, { [`${name}.txt`]: greeting(name) })
    write(site, {
      [`${path}.jar`]: readFileSync(join(site, `${path}.zip`)),
      [`${path}.pom`]: `<project><modelVersion>4.0.0</modelVersion>${coordinates(name)}</project>`,
    })
  }
}

export async function freePort(site: string): Promise<string> {
  const spare = await serveFolder(site)
  spare.close()
  return new URL(spare.url).port
}
