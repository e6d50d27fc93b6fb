// Which commands a line's exit status speaks for. A pipeline fails if any of its commands does.
import type { SimpleCommand } from '../script.ts'
import { textsOf } from '../words.ts'
import type { Node } from './parser.ts'
import { descendantsOf } from './values.ts'

const LEAVES_EARLY = /^(Exit|Return|Break|Continue|Throw)Statement$/
const FILTER = /^(Select-(Object|String)|Out-(String|Null|Host)|Tee-Object)$/
/** These stop the pipeline once they have enough, and it then counts as a success. */
const STOPS_EARLY = /^-(First|Index|Quiet|List)\b/

function takesAll({ words, isCmdlet }: SimpleCommand): boolean {
  const [name = '', ...args] = textsOf(words)
  return isCmdlet === true && FILTER.test(name) && !args.some((text) => STOPS_EARLY.test(text))
}

/** The pipelines that must all succeed for a statement to. */
function required(node: Node): Node[] {
  if (node.type === 'Pipeline') return [node]
  const [left, right] = node.children
  if (node.type !== 'PipelineChain' || !left || !right) return []
  const operator = node.text.slice(left.end - node.start, right.start - node.start)
  return operator.trim() === '&&' ? [...required(left), ...required(right)] : []
}

export function markDeciders(root: Node, commands: SimpleCommand[]): void {
  const last = root.children[0]?.children.at(-1)
  if (!last || descendantsOf(root).some(({ type }) => LEAVES_EARLY.test(type))) return
  const pipelines = required(last)
  for (const pipeline of pipelines) {
    const stages = pipeline.children.map(({ text }) =>
      commands.findLast(({ source }) => source === text),
    )
    const [first, ...filters] = stages
    if (!first || !filters.every((filter) => filter && takesAll(filter))) continue
    const onlyPrepares = ({ words: [name] }: SimpleCommand) => !name || name.text === 'Set-Location'
    const isAlone = commands.every((each) => stages.includes(each) || onlyPrepares(each))
    first.decides = isAlone && pipeline === pipelines.at(-1) ? 'status' : 'success'
  }
}
