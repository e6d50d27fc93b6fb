import { textIn } from '../../../shared/replies.ts'
import { inputTextOf } from './calls.ts'
import { type Row } from './rows.ts'

export interface Found {
  row: number
  /** Left out, the row as a whole is meant. */
  query?: string
  /** Which of the row's matches is meant. */
  occurrence?: number
  /** The whole of a result of which the row has only the start. */
  wholeResult?: string
}

export const patternOf = (query: string): RegExp => new RegExp(RegExp.escape(query), 'giu')

function searchableText(row: Row, wholeResult: string | undefined): string {
  switch (row.type) {
    case 'user':
      return row.text
    case 'assistant':
      return textIn(row.blocks)
    case 'call':
      return `${inputTextOf(row)}\n${wholeResult ?? row.result?.text ?? ''}`
    case 'compaction':
      return row.summary
    default:
      return ''
  }
}

/** One query. It reads each row once, however often a growing conversation is searched. */
export class Search {
  readonly #query: string
  readonly #wholeResults: ReadonlyMap<Row, string>
  readonly #counts = new WeakMap<Row, number>()

  constructor(query: string, wholeResults: ReadonlyMap<Row, string>) {
    this.#query = query
    this.#wholeResults = wholeResults
  }

  total(rows: readonly Row[]): number {
    return rows.reduce((sum, row) => sum + this.#countIn(row), 0)
  }

  /** The match at this position, counted from the top. */
  at(rows: readonly Row[], position: number): Found | undefined {
    let occurrence = position
    for (const [index, row] of rows.entries()) {
      const wholeResult = this.#wholeResults.get(row)
      const count = this.#countIn(row)
      if (occurrence < count) return { row: index, query: this.#query, occurrence, wholeResult }
      occurrence -= count
    }
    return undefined
  }

  #countIn(row: Row): number {
    let count = this.#query ? this.#counts.get(row) : 0
    if (count === undefined) {
      const text = searchableText(row, this.#wholeResults.get(row))
      this.#counts.set(row, (count = text.match(patternOf(this.#query))?.length ?? 0))
    }
    return count
  }
}
