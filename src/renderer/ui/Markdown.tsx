import { decodeHTMLStrict } from 'entities/decode'
import { Image, Square, SquareCheck } from 'lucide-react'
import type { MarkedToken, Token, Tokens } from 'marked'
import { createContext, createElement, memo, type ReactNode, use, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Code } from './Code.tsx'
import { parseFileReference, resolveFileLink } from './file-references.ts'
import { Formula } from './Formula.tsx'
import { FileLink, LinkedText, WebLink } from './Links.tsx'
import { isPicture, LocalImage } from './LocalImage.tsx'
import { parseMarkdown } from './markdown-blocks.ts'
import type { FormulaToken } from './markdown-lexer.ts'
import { type Piece, piecesOf } from './markdown-pieces.ts'
import { useTurn } from './use-turn.ts'
import './markdown.css'

/** Chinese may break after any letter, which would leave a narrow column one letter wide. */
const UNBROKEN_CELL_LENGTH = 10

const children = (tokens: Token[] = [], isInLink = false): ReactNode =>
  tokens.map((token, index) => <Node key={index} token={token} isInLink={isInLink} />)

/** The folder of the document, where its relative links start. A reply's start at the root. */
export const LinkBase = createContext('')

function LocalLink({ target, content }: { target: string; content: ReactNode }) {
  const file = resolveFileLink(target, use(LinkBase))
  return file ? <FileLink {...file}>{content}</FileLink> : content
}

function Picture({ token: { href, text }, label }: { token: Tokens.Image; label: ReactNode }) {
  const file = resolveFileLink(href, use(LinkBase))
  const link = linked(href, label)
  if (!file || !isPicture(file.path)) return link
  return (
    <LocalImage path={file.path} alt={text || file.path}>
      {link}
    </LocalImage>
  )
}

/** Only web addresses and files are followed. Any other target leaves plain text. */
function linked(target: string, content: ReactNode): ReactNode {
  if (/^https?:\/\//i.test(target)) return <WebLink url={target}>{content}</WebLink>
  return <LocalLink target={target} content={content} />
}

function Table({ token: { header, rows } }: { token: Tokens.Table }) {
  const cells = (row: Tokens.TableCell[], Cell: 'th' | 'td') =>
    row.map(({ tokens, text, align }, column) =>
      createElement(
        tokens.length > 0 ? Cell : 'td',
        {
          key: column,
          style: {
            textAlign: align ?? undefined,
            whiteSpace: text.length <= UNBROKEN_CELL_LENGTH ? 'nowrap' : undefined,
          },
        },
        children(tokens),
      ),
    )
  return (
    <div className="markdown-table" tabIndex={0}>
      <table>
        <thead>
          <tr>{cells(header, 'th')}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells(row, 'td')}</tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function TaskMark({ isDone }: { isDone: boolean }) {
  const { t } = useTranslation('chat')
  const Icon = isDone ? SquareCheck : Square
  return (
    <Icon
      size={15}
      role="img"
      aria-label={t(isDone ? 'checklist.done' : 'checklist.todo')}
      className="markdown-task"
    />
  )
}

function render(token: MarkedToken | FormulaToken, isInLink: boolean): ReactNode {
  switch (token.type) {
    case 'formula':
      return <Formula token={token} />
    case 'heading':
      // The window has its own outline, so a reply's headings all sit on one level below it.
      return <h2 className={`markdown-heading-${token.depth}`}>{children(token.tokens)}</h2>
    case 'paragraph':
      return <p>{children(token.tokens)}</p>
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, children(token.tokens, isInLink))
    case 'hr':
    case 'br':
      return createElement(token.type)
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{children(token.items)}</ol>
      ) : (
        <ul>{children(token.items)}</ul>
      )
    case 'list_item':
      return <li>{children(token.tokens)}</li>
    case 'checkbox':
      return <TaskMark isDone={token.checked} />
    case 'table':
      return <Table token={token} />
    case 'code':
      return <Code text={token.text} language={token.lang?.split(/[\s:{]/)[0]} />
    case 'codespan': {
      const file = isInLink ? null : parseFileReference(token.text)
      const code = <code>{token.text}</code>
      return file ? <FileLink {...file}>{code}</FileLink> : code
    }
    case 'link':
      return linked(decodeHTMLStrict(token.href), children(token.tokens, true))
    case 'image': {
      // An image from the web is never fetched: its address could carry data out.
      const label = (
        <>
          <Image size={14} aria-hidden /> {token.text || token.href}
        </>
      )
      return isInLink ? label : <Picture token={token} label={label} />
    }
    case 'html':
      if (/^<br ?\/?>$/i.test(token.text)) return <br />
      return token.block ? <p>{token.text.trimEnd()}</p> : token.text
    case 'text': {
      if (token.tokens) return children(token.tokens, isInLink)
      const text = decodeHTMLStrict(token.raw)
      return isInLink ? text : <LinkedText text={text} />
    }
    case 'escape':
      return token.text
    case 'space':
    case 'def':
      return null
  }
}

const Node = memo(({ token, isInLink }: { token: Token; isInLink: boolean }) =>
  render(token as MarkedToken, isInLink),
)

function Blocks({ text }: { text: string }) {
  const [parsed, setParsed] = useState(() => ({ text, ...parseMarkdown(text) }))
  if (parsed.text !== text) setParsed({ text, ...parseMarkdown(text, parsed) })
  return children(parsed.blocks)
}

const PieceView = memo(({ text, isPlain, isLast }: Piece & { isLast: boolean }) => (
  <div className="markdown-piece" data-earlier={!isLast || undefined}>
    {useTurn(isLast) && !isPlain ? <Blocks text={text} /> : <p>{text}</p>}
  </div>
))

/** Untrusted Markdown: HTML stays text, and nothing comes from the web. Cheap with growing text. */
export const Markdown = memo(({ text }: { text: string }) => {
  const pieces = useMemo(() => piecesOf(text), [text])
  return (
    <div className="markdown">
      {pieces.map((piece, index) => (
        <PieceView key={index} {...piece} isLast={index === pieces.length - 1} />
      ))}
    </div>
  )
})
