import type { ChangeSummary } from '../../shared/changes.ts'
import type { BackgroundProcess } from '../../shared/conversation.ts'
import type { Transcript } from '../log/transcript.ts'
import type { ProjectUndo } from '../undo/project-undo.ts'

const LOOK_EVERY_MS = 1000

/** Logs what changes between calls while an agent's processes run, so that it can be undone. */
export class BackgroundChanges {
  readonly #undo: ProjectUndo
  readonly #transcript: Transcript
  #running: BackgroundProcess[] = []
  #timer: NodeJS.Timeout | undefined
  #logged: Promise<unknown> = Promise.resolve()
  #waiting = 0

  constructor(undo: ProjectUndo, transcript: Transcript) {
    this.#undo = undo
    this.#transcript = transcript
  }

  follow(processes: BackgroundProcess[]): void {
    const running = processes.filter(({ isRunning }) => isRunning)
    const idsOf = (some: BackgroundProcess[]) => some.map(({ id }) => id).join()
    if (idsOf(running) !== idsOf(this.#running)) this.#cut(running)
  }

  /** What changes from here on is undone with the new turn. */
  beginTurn(): void {
    if (this.#running.length > 0) this.#cut(this.#running)
  }

  async dispose(): Promise<void> {
    this.follow([])
    await this.#logged
  }

  #cut(running: BackgroundProcess[]): void {
    const { files } = this.#transcript
    const { conversationId } = files.captureOwner('')
    this.#log(this.#undo.cutBackground(files.id, conversationId, running.length > 0))
    const inGit = (goesOn: boolean) =>
      this.#log(this.#undo.git.recorder.backgroundNews(files.id, conversationId, goesOn))
    inGit(running.length > 0)
    this.#running = running
    clearInterval(this.#timer)
    if (running.length === 0) return
    this.#timer = setInterval(() => {
      if (this.#waiting > 0) return
      this.#log(this.#undo.backgroundNews(files.id))
      inGit(true)
    }, LOOK_EVERY_MS).unref()
  }

  #log(news: Promise<ChangeSummary | ChangeSummary[] | null>): void {
    const processes = this.#running.map(({ command }) => command)
    this.#waiting++
    const logged = news
      .then((found) => {
        for (const changes of [found ?? []].flat()) {
          this.#transcript.log.append({ type: 'swept', changes: { ...changes, processes } })
        }
      })
      .finally(() => this.#waiting--)
    // The header says when the store has failed.
    this.#logged = Promise.allSettled([this.#logged, logged]).then(() => {})
  }
}
