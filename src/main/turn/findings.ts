import { hash } from 'node:crypto'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { isWithin, pathFrom } from '../files/paths.ts'
import { orUndefined } from '../files/stat.ts'
import type { Agent } from './agent.ts'

const MAX_NAMED = 6
const MAX_REMEMBERED = 2000

/** Tells the person of a bad file once in a conversation, and of what is unused once in a project. */
export class Findings {
  readonly #agent: Agent
  readonly #reported = new Set<string>()
  readonly #unused: Phrase[] = []

  constructor(agent: Agent) {
    this.#agent = agent
  }

  add({ problems = [], unused = [] }: { problems?: Phrase[]; unused?: Phrase[] }): void {
    if (!this.#agent.isSubAgent) this.#unused.push(...unused)
    for (const words of problems) {
      const identity = JSON.stringify(words)
      if (this.#reported.has(identity)) continue
      this.#reported.add(identity)
      this.#agent.transcript.log.append({ type: 'notice', level: 'warning', words })
    }
  }

  /** One notice for all that has been added and is new to the person. */
  tellUnused(): void {
    if (this.#unused.length === 0) return
    const { settings, folder } = this.#agent.project
    const told = settings.value.toldUnused ?? []
    const idOf = (words: Phrase) => hash('sha256', JSON.stringify(words)).slice(0, 12)
    const news = this.#unused.splice(0).filter((words) => !told.includes(idOf(words)))
    if (news.length === 0) return
    const paths = [...new Set(news.map(({ params }) => String(params?.path)))].map((path) =>
      isWithin(folder.root, path) ? pathFrom(folder.root, path) : path,
    )
    const files = paths.slice(0, MAX_NAMED).join(', ') + (paths.length > MAX_NAMED ? ', …' : '')
    const words = phrase('setup:someUnused', { files })
    this.#agent.transcript.log.append({ type: 'notice', level: 'info', words })
    const toldUnused = [...told, ...news.map(idOf)].slice(-MAX_REMEMBERED)
    // If this cannot be saved, they are only told again.
    orUndefined(() => settings.update({ toldUnused }))
  }
}
