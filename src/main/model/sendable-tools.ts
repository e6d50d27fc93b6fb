import type { ToolSpec } from '../../shared/models.ts'
import { fitSchema } from './tool-schema.ts'

const ABOUT_A_SCHEMA =
  /input_schema|json.?schema|invalid schema|function_?declarations|function\.parameters|\btools\W+\d+\W+parameters/i
const POSITION = /function_?declarations\[(\d+)\]|\btools[.[](\d+)(?!\]\.function_?declarations)/i

type Tools = readonly ToolSpec[]

const fitted = new WeakMap<Tools, Tools>()
const isFromServer = ({ name }: ToolSpec): boolean => name.startsWith('mcp__')

function fit(tools: Tools): Tools {
  const result =
    fitted.get(tools) ??
    tools.map((tool) =>
      isFromServer(tool) ? { ...tool, parameters: fitSchema(tool.parameters) } : tool,
    )
  fitted.set(tools, result)
  return result
}

const identityOf = ({ name, parameters }: ToolSpec): string => JSON.stringify([name, parameters])

/** The tools that one provider has refused, for as long as their schemas stay the same. */
export type RefusedTools = Set<string>

/**
 * The tools of one request, fitted, and without those that the provider refuses. Where its error
 * names no tool, each suspect is left out in turn: a refused request costs nothing.
 */
export class SendableTools {
  readonly #all: readonly ToolSpec[]
  readonly #refused: RefusedTools
  #trials: ToolSpec[][] | undefined
  #onTrial: ToolSpec[] = []

  constructor(tools: readonly ToolSpec[], refused: RefusedTools) {
    this.#all = fit(tools)
    this.#refused = refused
  }

  get list(): Tools {
    if (this.#refused.size === 0 && this.#onTrial.length === 0) return this.#all
    return this.#all.filter((tool) => !this.#isRefused(tool) && !this.#onTrial.includes(tool))
  }

  get leftOut(): string[] {
    return this.#all.filter((tool) => this.#isRefused(tool)).map(({ name }) => name)
  }

  /** True if the provider's message is about a server's tool, and the list has changed. */
  adapt(message: string): boolean {
    if (!ABOUT_A_SCHEMA.test(message)) return false
    const { list } = this
    const words = new Set(message.split(/[^\w-]+/))
    const [, declaration, position = declaration] = POSITION.exec(message) ?? []
    const named = list.find(({ name }) => words.has(name)) ?? list[Number(position)]
    if (named) {
      if (isFromServer(named)) this.#refused.add(identityOf(named))
      return isFromServer(named)
    }
    const suspects = list
      .filter(isFromServer)
      .sort((one, other) => identityOf(other).length - identityOf(one).length)
    this.#trials ??= [
      ...suspects.map((tool) => [tool]),
      ...suspects.slice(1).map((_, index) => suspects.slice(0, index + 2)),
    ]
    this.#onTrial = this.#trials.shift() ?? []
    return this.#onTrial.length > 0
  }

  /** The request went through, so the tool that was left out last is one that the provider refuses. */
  accepted(): void {
    const last = this.#onTrial.at(-1)
    if (last) this.#refused.add(identityOf(last))
  }

  #isRefused(tool: ToolSpec): boolean {
    return this.#refused.size > 0 && this.#refused.has(identityOf(tool))
  }
}
