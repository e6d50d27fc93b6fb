import { setTimeout as sleep } from 'node:timers/promises'
import type { Origin, ToolCall } from '../../../shared/models.ts'
import { TOUR_PROVIDER_ID } from '../../../shared/tour.ts'
import type { Message, Model, ModelRequest, Reply, ReplyObserver } from '../model.ts'
import { FILES, scriptIn } from './script.ts'

const PACE_MS = 14

interface Step {
  text: string
  calls?: [name: string, input: object][]
}

/** Whether the tour's call of this tool went through. Undefined until it has been made. */
function outcomeOf(tool: string, messages: readonly Message[]): boolean | undefined {
  const result = messages.findLast(
    (message) => message.role === 'tool' && message.callId.startsWith(`tour-${tool}-`),
  )
  return result?.role === 'tool' ? !result.isError : undefined
}

/** The history alone decides the step, so the tour survives Stop, a rewind and a restart. */
function nextStep({ messages, forbidCalls }: ModelRequest, language: string): Step {
  const script = scriptIn(language)
  const [read, edit, command] = ['read_file', 'edit_file', 'bash'].map((tool) =>
    outcomeOf(tool, messages),
  )
  const isOver = messages.some(
    (message) =>
      message.role === 'assistant' &&
      message.blocks.some((block) => block.type === 'text' && block.text.endsWith(script.goodbye)),
  )
  if (isOver || forbidCalls) return { text: script.over }
  if (read === undefined) {
    const paths = [FILES.menu, FILES.prices]
    return { text: script.hello, calls: paths.map((path) => ['read_file', { path }]) }
  }
  if (edit === undefined) {
    const input = { path: FILES.menu, old_text: script.wrongLine, new_text: script.rightLine }
    return { text: script.beforeEdit, calls: [['edit_file', input]] }
  }
  if (command === undefined) {
    const text = `${edit ? script.edited : script.notEdited}\n\n${script.beforeCommand}`
    return { text, calls: [['bash', { command: `rm ${FILES.draft}` }]] }
  }
  const undo = edit || command ? script.tryUndo : script.nothingChanged
  return { text: [command ? script.ran : script.notRun, undo, script.goodbye].join('\n\n') }
}

/** Plays the tour. Only the words are scripted: its calls pass the real gate and tools. */
export class TourModel implements Model {
  readonly origin: Origin
  readonly contextWindow = null
  readonly takesImages = false

  constructor(language: string) {
    this.origin = { providerId: TOUR_PROVIDER_ID, dialect: 'messages', model: language }
  }

  async reply(request: ModelRequest, observer: ReplyObserver, signal: AbortSignal): Promise<Reply> {
    const step = nextStep(request, this.origin.model)
    let text = ''
    for (const piece of step.text.match(/\p{Script=Han}{1,2}|.{1,5}/gsu) ?? []) {
      if (signal.aborted) return { stop: 'stopped', blocks: text ? [{ type: 'text', text }] : [] }
      text += piece
      observer.onText(piece)
      await sleep(PACE_MS)
    }
    const calls = (step.calls ?? []).map(([name, input]): ToolCall => ({
      type: 'call',
      id: `tour-${name}-${crypto.randomUUID()}`,
      name,
      arguments: JSON.stringify(input),
    }))
    return { stop: 'complete', blocks: [{ type: 'text', text }, ...calls] }
  }
}
