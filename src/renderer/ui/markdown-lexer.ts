// Markdown as models write it: with Chinese, Python's names and formulas.
import { Lexer, Marked, type Token, Tokenizer, type TokenizerExtension } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'

/** The parser's time grows with a passage's length times its marks. This much takes some 40 ms. */
const INLINE_BUDGET = 1_500_000
const MARKS = /[*~[<]+|(?<![a-z\d])_+/gi
const DUNDER = /^__[a-z][a-z\d]*(?:_[a-z\d]+)*__/
/** Chinese punctuation, or Chinese words that run on from an address without any. */
const ADDRESS_END = /[\u3000-\u303f\uff00-\uff65“”‘’…—]|(?<=^[!-~]*[a-z\d])\p{sc=Han}/iu
/** One `$` opens a formula only next to its text, and closes none before a word: `$5 or $6`, `$A:$B`. */
const INLINE_FORMULA =
  /^(?:\$\$([^$]{1,2000})\$\$|\\\((.{1,1000}?)\\\)|\$(?![\s{])([^$\n`]{1,500})(?<![\s\\/:,-])\$(?![\w({]))/
const BLOCK_FORMULA = /^ {0,3}(?:\$\$([^$]{1,4000})\$\$|\\\[([^]{1,4000}?)\\\]) *(?:\n|$)/

export interface FormulaToken {
  type: 'formula'
  raw: string
  text: string
  isBlock: boolean
}

function formulaAt(pattern: RegExp, source: string): FormulaToken | undefined {
  const [raw, ...groups] = pattern.exec(source) ?? []
  const text = groups.join('').trim()
  return raw && text
    ? { type: 'formula', raw, text, isBlock: /^ *(\$\$|\\\[)/.test(raw) }
    : undefined
}

const extensions: TokenizerExtension[] = [
  { name: 'formula', level: 'block', tokenizer: (source) => formulaAt(BLOCK_FORMULA, source) },
  {
    name: 'formula',
    level: 'inline',
    start: (source) => (source.includes('$') ? source.indexOf('$') : undefined),
    tokenizer: (source) =>
      formulaAt(INLINE_FORMULA, source) ??
      (source.startsWith('\\[\n') ? formulaAt(BLOCK_FORMULA, source) : undefined),
  },
  {
    name: 'as-written',
    level: 'inline',
    tokenizer(source) {
      // One tilde is a range, as in `3~5`.
      const raw = DUNDER.exec(source)?.[0] ?? /^~(?!~)/.exec(source)?.[0]
      return raw ? { type: 'text', raw, text: raw } : undefined
    },
  },
]

// Plain CommonMark leaves `**注意：**正文` unbolded, and Chinese replies are full of it.
const { defaults } = new Marked(cjkFriendly(), {
  extensions,
  tokenizer: {
    url(source) {
      if (!/^(https?:\/\/|www\.)/i.test(source)) return false
      const address = /^\S{0,2000}/.exec(source)![0]
      return Tokenizer.prototype.url.call(this, address.split(ADDRESS_END, 1)[0]!)
    },
  },
})

class BoundedLexer extends Lexer {
  #budget = INLINE_BUDGET

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    const cost = source.length * (source.match(MARKS)?.length ?? 0)
    if (cost > this.#budget) {
      tokens.push({ type: 'text', raw: source, text: source })
      return tokens
    }
    this.#budget -= cost
    // Text in a row is joined, so that `pkg/__init__.py` is one file's name.
    for (const token of super.inlineTokens(source)) {
      const last = tokens.at(-1)
      if (token.type !== 'text' || last?.type !== 'text') tokens.push(token)
      else last.text = last.raw += token.raw
    }
    return tokens
  }
}

export function lex(source: string): Token[] {
  try {
    return new BoundedLexer(defaults).lex(source)
  } catch {
    // Thousands of nested quotes or lists overflow the parser's stack.
    return [{ type: 'code', raw: source, text: source }]
  }
}
