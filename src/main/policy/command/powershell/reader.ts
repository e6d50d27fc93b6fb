// Finds every command in a syntax tree of PowerShell. Syntax counts only if it is listed here.
import type { Redirect, Script, SimpleCommand } from '../script.ts'
import { literal, textsOf } from '../words.ts'
import { type Flow, holdsOnlyText, readCommand, type Stage } from './commands.ts'
import { type Dialect, type Node, type Parsed, parsePowerShell } from './parser.ts'
import { markDeciders } from './status.ts'
import { descendantsOf, pathFrom, unknown, valueOf, type Variables } from './values.ts'

/** Syntax that does nothing but compute, and run the commands within it. */
const STRUCTURE = new Set(
  `ScriptBlock NamedBlock StatementBlock ScriptBlockExpression IfStatement WhileStatement
  TryStatement CatchClause ExitStatement ReturnStatement BreakStatement ContinueStatement
  ThrowStatement ParenExpression SubExpression ArrayExpression ArrayLiteral Hashtable
  IndexExpression TernaryExpression ConstantExpression StringConstantExpression
  ExpandableStringExpression CommandParameter MergingRedirection FileRedirection`.split(/\s+/),
)
/** No object of a file or a text has a method of these names that changes anything. */
const HARMLESS_METHOD =
  /^(Trim(Start|End)?|To(Lower|Upper|String)|Split|Substring|Contains|(Starts|Ends)With|(Last)?IndexOf|Pad(Left|Right)|Add(Days|Hours|Minutes))$/i
const HARMLESS_VARIABLE =
  /^(_|psitem|true|false|null|\?|lastexitcode|matches|pwd|home|psversiontable)$/i
const HARMLESS_SETTING =
  /^(\$(ErrorAction|Progress)Preference *= *(['"])\w+\3|(\$|\[(System\.)?Console\]::)OutputEncoding *= *\[(System\.)?Text\.Encoding\]::UTF8)$/i
/** Variables that PowerShell obeys though it does not set them. */
const STEERS = /^(ps|ofs$|foreach$|switch$|this$|log\w+event$|maximum\w+count$)|preference$/
/** After these, a name or a path may mean something else than it seems to. */
const REDEFINES =
  /^((Set|New|Import|Remove)-(Alias|Module|Variable|PSDrive)|(Set|Clear)-(Item|Variable)|Update-TypeData|Add-Type|Invoke-Expression|cd[.\\~]+|[a-z]:)$/i

const isRedirection = ({ type }: Node) => type.endsWith('Redirection')
const isBlockOfCommands = (node: Node) =>
  node.type === 'ScriptBlockExpression' &&
  descendantsOf(node).some(({ type }) => type === 'Command')
const nameOf = ({ detail }: Node) => detail.toLowerCase()

class TreeReader {
  readonly commands: SimpleCommand[] = []
  isParsed = true
  /** The first part that keeps a rule from answering. */
  doubt: string | undefined
  readonly #dialect: Dialect
  readonly #variables: Variables = new Map()
  /** How often the line sets each variable. */
  readonly #assignments: Map<string, Node[]>
  #isRedefined = false

  constructor({ root, dialect }: Parsed) {
    this.#dialect = dialect
    const targets = descendantsOf(root)
      .filter(({ type }) => type === 'AssignmentStatement' || type === 'ForEachStatement')
      .flatMap(({ children }) => descendantsOf(children[0]!))
      .filter(({ type }) => type === 'VariableExpression')
    this.#assignments = Map.groupBy(targets, nameOf)
    for (const { text, detail } of targets) this.#variables.set(detail.toLowerCase(), unknown(text))
    for (const block of root.children) {
      if (block.type !== 'NamedBlock' || root.children.length > 1) this.#unread(block)
      else for (const statement of block.children) this.#read(statement, true)
    }
  }

  /** `isCertain` says that it runs exactly once, whatever came before. */
  #read(node: Node, isCertain = false): void {
    const { type, children, detail } = node
    if (type.startsWith('Pipeline') && detail === 'True') this.doubt ??= node.text
    switch (type) {
      case 'Pipeline':
        return this.#pipeline(children, isCertain)
      case 'CommandExpression':
        return this.#pipeline([node], isCertain)
      case 'PipelineChain':
        return children.forEach((child, at) => this.#read(child, isCertain && at === 0))
      case 'AssignmentStatement':
        return this.#assignment(node, isCertain)
      case 'ForEachStatement':
        return this.#isLocal(children[0]!) ? this.#all(children) : this.#unread(node)
      case 'VariableExpression':
        return this.#variable(node)
      default:
        return onlyComputes(node) ? this.#all(children) : this.#unread(node)
    }
  }

  #all(nodes: Node[]): void {
    for (const node of nodes) this.#read(node)
  }

  /** The commands within it are still looked at, for what is refused or denied. */
  #unread(node: Node): void {
    this.isParsed = false
    this.#isRedefined ||= /Definition$|^AssignmentStatement$/.test(node.type)
    this.#all(node.children)
  }

  /** The environment may hold credentials, and PowerShell's own variables lead to all else. */
  #variable(node: Node): void {
    const isPlain = HARMLESS_VARIABLE.test(node.detail) || valueOf(node, this.#variables).isKnown
    if (!isPlain && !(this.#isLocal(node) && this.#variables.has(nameOf(node)))) {
      this.doubt ??= node.text
    }
  }

  #isLocal(node: Node): boolean {
    const name = nameOf(node)
    return (
      node.type === 'VariableExpression' &&
      /^[a-z]\w*$/.test(name) &&
      !STEERS.test(name) &&
      !HARMLESS_VARIABLE.test(name) &&
      !this.#dialect.variables.some((own) => own.toLowerCase() === name)
    )
  }

  #assignment(node: Node, isCertain: boolean): void {
    if (HARMLESS_SETTING.test(node.text)) return
    const [target, source] = node.children as [Node, Node]
    const name = target.type === 'VariableExpression' ? nameOf(target) : ''
    const setting = /^env:(\w+)$/.exec(name)?.[1]?.toUpperCase()
    if (!setting && name !== 'null' && !this.#isLocal(target)) return this.#unread(node)
    // A block that is kept may run later, in another folder.
    if (descendantsOf(source).some(isBlockOfCommands)) this.doubt ??= node.text
    this.#read(source)
    const isPlain = source.type === 'CommandExpression' && source.children.length === 1
    const value =
      isPlain && node.detail === 'Equals'
        ? valueOf(source.children[0]!, this.#variables)
        : unknown(source.text)
    const isOnly = isCertain && this.#assignments.get(name)?.length === 1
    if (!setting && isPlain)
      this.#variables.set(name, { ...value, isKnown: value.isKnown && isOnly })
    if (!setting) return
    this.commands.push({
      source: node.text,
      words: [],
      redirects: [],
      assigns: [setting],
      settings: [`${setting}=${value.text}`],
      isOpaque: !value.isKnown,
    })
  }

  #pipeline(stages: Node[], isCertain: boolean): void {
    let given: Flow | undefined
    let input: string | undefined
    for (const node of stages) {
      const parts = node.children.filter((child) => !isRedirection(child))
      const redirects = node.children.filter(isRedirection).flatMap((each) => this.#redirect(each))
      const isCommand = node.type === 'Command'
      const before = this.commands.length
      // A script block runs after its command has started, and all else before.
      const isBlock = (part: Node) => isCommand && part.type === 'ScriptBlockExpression'
      this.#all(node.children.filter((child) => !isBlock(child)))
      const scope = { dialect: this.#dialect, variables: this.#variables }
      const stage = isCommand ? readCommand(parts, given, scope) : printed(parts)
      const isShown =
        (isCertain || stages.length > 1) && this.commands.length === before && this.isParsed
      if (isCommand || isShown || redirects.length > 0) {
        const written = parts.map((part) => valueOf(part, this.#variables))
        const command = { ...stage.command, source: node.text, redirects, assigns: [], written }
        const isPiped = given !== undefined
        this.#add({ ...command, isPiped, input }, isCertain && stages.length === 1)
        if (stage.isDoubtful) this.doubt ??= node.text
      }
      this.#all(parts.filter(isBlock))
      given = stage.gives
      input = !isCommand && /String/.test(parts[0]!.type) ? parts[0]!.detail : undefined
    }
  }

  #add(command: SimpleCommand, isCertain: boolean): void {
    const [name = '', target] = textsOf(command.words)
    if (/^(Set|Push)-Location$/.test(name)) {
      // Where the rest of the line runs depends on whether this does.
      if (!isCertain || command.isGuessed) command.words.splice(1, 1, unknown(target ?? '…'))
      command.isOpaque ||= !isCertain
    }
    command.isGuessed ||= this.#isRedefined
    this.commands.push(command)
    if (
      !REDEFINES.test(name) &&
      !command.words.some(({ text }) => /^(alias|function):/i.test(text))
    )
      return
    this.#isRedefined = true
    this.doubt ??= command.source
  }

  #redirect({ type, detail, children: [place] }: Node): Redirect[] {
    if (type !== 'FileRedirection' || /^\$null$/i.test(place!.text)) return []
    const path = pathFrom(valueOf(place!, this.#variables), true)
    const target = path.glob ? unknown(path.text) : path
    return [{ kind: detail === 'True' ? 'changes' : 'overwrites', target }]
  }
}

/** An expression that stands alone is printed. */
const printed = (parts: Node[]): Stage => ({
  command: {
    words: [literal('Write-Output'), literal(`-InputObject:${parts[0]!.text}`)],
    isCmdlet: true,
  },
  gives: holdsOnlyText(parts, undefined) ? 'text' : 'anything',
})

function onlyComputes({ type, detail, children }: Node): boolean {
  const member = children[1]?.type === 'StringConstantExpression' ? children[1].detail : undefined
  switch (type) {
    case 'BinaryExpression':
      // A conversion makes an object, such as a writer of a file.
      return detail !== 'As'
    case 'UnaryExpression':
      return !/PlusPlus|MinusMinus/.test(detail)
    case 'MemberExpression':
      return detail === 'False' && member !== undefined
    case 'InvokeMemberExpression':
      return detail === 'False' && HARMLESS_METHOD.test(member ?? '')
    default:
      return STRUCTURE.has(type)
  }
}

/** Undefined where PowerShell's parser gave no tree. */
export async function readPowerShell(source: string): Promise<Script | undefined> {
  const parsed = await parsePowerShell(source)
  if (!parsed) return undefined
  const { commands, isParsed, doubt } = new TreeReader(parsed)
  if (isParsed && doubt === undefined) markDeciders(parsed.root, commands)
  return { statements: commands, isParsed, isTraced: isParsed && doubt === undefined, doubt }
}
