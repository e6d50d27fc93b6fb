import { z } from 'zod'
import { realOrSame } from '../../files/stat.ts'
import type { Loaded } from '../config-files.ts'
import { projectFolders } from '../locations.ts'
import { personalFiles, pickFrom } from '../personal-files.ts'
import { fingerprintOf, type ServerEntry, targetOf } from './config.ts'
import type { PersonalServers } from './personal.ts'
import { serversIn } from './project-file.ts'

export interface FoundServer {
  id: string
  name: string
  entry: ServerEntry
  path: string
}

const withProjects = z.object({ projects: z.record(z.string(), z.unknown()).catch({}) })

/** Agents spell one server in different ways, but two accounts of it differ in their variables. */
const identityOf = (entry: ServerEntry): string =>
  fingerprintOf([targetOf(entry), entry.env, entry.headers, entry.onlyIn])

/** The servers in other agents' personal files that the person does not have here. */
export async function findServers(
  personal: PersonalServers,
  root?: string,
): Promise<Loaded<FoundServer>> {
  const { claudeState, cursor, codex, opencode } = personalFiles()
  const { values, problems } = await pickFrom(
    [claudeState, cursor, codex, ...opencode],
    (read, path) => {
      // `claude mcp add` keeps a server under its project's path unless it is told otherwise.
      const folders = root && path === claudeState ? projectFolders(root) : []
      const own = Object.keys(read(withProjects).projects).filter(
        (folder) => folders.length > 0 && folders.includes(realOrSame(folder)),
      )
      const lists = [
        { ...serversIn(read, path), onlyIn: undefined },
        ...own.map((folder) => ({ ...serversIn(read, path, ['projects', folder]), onlyIn: root })),
      ]
      return {
        values: lists.flatMap(({ mcpServers, onlyIn }) =>
          Object.entries(mcpServers).map(([name, given]) => {
            const entry = { ...given, onlyIn }
            return { id: fingerprintOf([name, entry]), name, entry, path }
          }),
        ),
        problems: lists.flatMap((list) => list.problems),
      }
    },
  )
  const known = new Set(values.length > 0 ? Object.values(personal.all()).map(identityOf) : [])
  const isNew = ({ entry }: FoundServer) =>
    !known.has(identityOf(entry)) && known.add(identityOf(entry))
  return { values: values.filter(isNew), problems }
}

/** Never in the place of a server that the person has. */
export function importServer(personal: PersonalServers, { name, entry }: FoundServer): void {
  const taken = personal.all()
  let free = name
  for (let number = 2; Object.hasOwn(taken, free); number++) free = `${name}-${number}`
  personal.set(free, entry)
}
