import { execFileSync, spawn } from 'node:child_process'
import { hash } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { freePort, greeting, NAMES, write } from './registries.ts'
import { inTerminal, type Place, type Tool } from './trial.ts'

const NOBODY = 65534

async function startPostgres({ stack, site }: Place): Promise<string> {
  const port = await freePort(site)
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-postgres-'))
  chmodSync(cwd, 0o777)
  stack.defer(() => rmSync(cwd, { recursive: true, force: true }))
  // It refuses to run as root.
  const options = { cwd, ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) }
  const programs = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim()
  const init = ['-D', 'data', '-U', 'person', '-A', 'trust', '--no-sync', '--no-locale']
  execFileSync(join(programs, 'initdb'), init, options)
  const args = ['-D', 'data', '-p', port, '-k', '', '-F']
  const server = spawn(join(programs, 'postgres'), args, { ...options, stdio: 'ignore' })
  const ended = once(server, 'exit')
  stack.defer(async () => {
    server.kill('SIGINT')
    await ended
  })
  await inTerminal(
    cwd,
    `timeout 30 sh -c 'until pg_isready -h localhost -p ${port}; do sleep 0.1; done'`,
  )
  return port
}

const postgres: Tool = {
  name: 'PostgreSQL through psql',
  needs: ['psql', 'pg_config'],
  async prepare(place) {
    const psql = `psql -h localhost -p ${await startPostgres(place)} -U person postgres -c`
    const add = (name: string) => `${psql} "insert into greetings values ('${greeting(name)}')"`
    return {
      install: `${psql} 'create table greetings (text text)' && ${add('alpha')}`,
      build: `${psql} 'select g, md5(g::text) from generate_series(1, 100000) g' >rows.txt`,
      test: `${psql} 'table greetings'`,
      add,
    }
  },
}

/** The download half of the LFS batch protocol. Returns the pointer to each name's large file. */
function serveLargeFiles({ site, url, server }: Place): (name: string) => string {
  const idOf = (name: string) => hash('sha256', greeting(name))
  write(site, Object.fromEntries(NAMES.map((name) => [`lfs/${idOf(name)}`, greeting(name)])))
  server.routes.set('/lfs/objects/batch', async (request, response) => {
    const objects = (await json(request)).objects.map((object) => ({
      ...object,
      actions: { download: { href: `${url}/lfs/${object.oid}` } },
    }))
    response.writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' })
    response.end(JSON.stringify({ objects }))
  })
  return (name) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${idOf(name)}\nsize ${greeting(name).length}\n`
}

/** Each dependency is a submodule, and a branch with a large file. The hook does the greeting. */
const git: Tool = {
  name: 'git with Husky, LFS and submodules',
  needs: ['git', 'git-lfs', 'husky'],
  async prepare(place) {
    const { site, url } = place
    const pointer = serveLargeFiles(place)
    const origin = join(site, 'origin')
    write(origin, {
      '.lfsconfig': `[lfs]\nurl = ${url}/lfs\n`,
      '.gitattributes': '*.large filter=lfs -text\n',
      '.husky/pre-commit':
        'for file in *.large; do cmp "$file" "vendor/${file%.*}/text"; cat "$file"; echo; done\n',
    })
    const commit = 'git add -A && git commit -qm change && git update-server-info'
    await inTerminal(origin, `git init -q && ${commit}`)
    for (const name of NAMES) {
      mkdirSync(join(site, name))
      write(site, { [`${name}/text`]: greeting(name), [`origin/${name}.large`]: pointer(name) })
      await inTerminal(join(site, name), `git init -q && ${commit}`)
      await inTerminal(origin, `git switch -qc ${name} && ${commit} && git switch -q main`)
    }
    const add = (name: string) =>
      `git fetch && git merge --no-edit origin/${name} && git submodule add ${url}/${name}/.git vendor/${name} && git commit -m ${name}`
    return {
      // Git filters a file again while it is as new as the index, at the cost of whoever builds first.
      install: `git lfs install --skip-repo && git clone ${url}/origin/.git . && husky && ${add('alpha')} && sleep 1 && git status`,
      build:
        'git submodule update --init && git switch -C work && git commit --allow-empty -m work && git switch main',
      test: 'git commit --allow-empty -m test && test -z "$(git status --porcelain)"',
      add,
    }
  },
}

export const serviceTools = [postgres, git]
