import type { LedgerRow } from '../../shared/conversation.ts'
import type { Effect } from '../../shared/effects.ts'
import type { LedgerFilter, LedgerPage } from '../../shared/api/permissions.ts'
import { describeMatch } from '../../shared/rule-text.ts'
import { shorten } from '../../shared/text.ts'

const EXPORT_VERSION = 1
const MAX_SHOWN_LENGTH = 2000

interface Search {
  query: string
  filter: LedgerFilter
}

function subjectOfEffect(effect: Effect, root: string): string {
  switch (effect.kind) {
    case 'command':
      return effect.command
    case 'network':
      return [`${effect.host}:${effect.port}`, effect.url].filter(Boolean).join(' ')
    case 'page':
      return [effect.action, effect.target, effect.text, effect.url].filter(Boolean).join(' ')
    case 'unknown':
      return `${effect.name} ${JSON.stringify(effect.input)}`
    default: {
      const isInside =
        effect.path.startsWith(root) && /^[\\/]?$/.test(effect.path.charAt(root.length))
      return isInside ? effect.path.slice(root.length + 1) || '.' : effect.path
    }
  }
}

export const subjectOf = (effects: Effect[], root: string): string =>
  [...new Set(effects.map((effect) => subjectOfEffect(effect, root)))].join(', ')

export const shortened = (subject: string): string => shorten(subject, MAX_SHOWN_LENGTH)

/** A spreadsheet runs a cell that begins like a formula, even a quoted one. */
const csvCell = (text: string) =>
  `"${text.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'").replaceAll('"', '""')}"`

/** One folder's ledger as it was when it was opened, to search and export. */
export class LedgerView {
  readonly #rows: LedgerRow[]
  readonly #root: string
  #searchable: string[] | undefined

  constructor(rows: LedgerRow[], root: string) {
    this.#rows = rows
    this.#root = root
  }

  page(search: Search, offset: number, limit: number): LedgerPage {
    const rows = this.#matching(search)
    const lines = rows.slice(offset, offset + limit).map(({ effects, ...row }) => ({
      ...row,
      subject: shortened(subjectOf(effects, this.#root)),
    }))
    return { lines, total: rows.length }
  }

  json(search: Search): string {
    const calls = this.#matching(search).map((row) => ({ ...row, at: new Date(row.at) }))
    return `${JSON.stringify({ v: EXPORT_VERSION, folder: this.#root, calls }, null, 2)}\n`
  }

  csv(search: Search): string {
    const header = 'time,conversation,tool,call,decision,decided_by,rules,reason,outcome'
    const lines = this.#matching(search).map((row) =>
      [new Date(row.at).toISOString(), ...this.#cells(row)].map(csvCell).join(','),
    )
    // Without the byte order mark, Excel reads Chinese in the system's code page.
    return `\ufeff${[header, ...lines].join('\r\n')}\r\n`
  }

  #cells({ conversationTitle, tool, effects, decision, outcome }: LedgerRow): string[] {
    return [
      conversationTitle,
      tool,
      subjectOf(effects, this.#root),
      decision ? (decision.isAllowed ? 'allowed' : 'denied') : '',
      decision?.by ?? '',
      decision?.rules?.map(describeMatch).join('; ') ?? '',
      decision?.reason ?? '',
      outcome ?? '',
    ]
  }

  #matching({ query, filter }: Search): LedgerRow[] {
    const terms = query.toLowerCase().match(/\S+/g) ?? []
    if (terms.length > 0) {
      this.#searchable ??= this.#rows.map((row) => this.#cells(row).join('\n').toLowerCase())
    }
    return this.#rows.filter(
      ({ decision }, at) =>
        (filter === 'all' ||
          (filter === 'blocked' ? decision?.isAllowed === false : decision?.by === filter)) &&
        terms.every((term) => this.#searchable![at]!.includes(term)),
    )
  }
}
