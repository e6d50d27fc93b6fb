import { TextDecoder } from '@exodus/bytes/encoding.js'
import { Defuddle } from 'defuddle/node'
import sniffEncoding from 'html-encoding-sniffer'
import { parseHTML } from 'linkedom'
import { decodeText } from '../text/text.ts'

export interface WebText {
  url: string
  bytes: Uint8Array
  /** From the Content-Type header. */
  charset?: string
  isHtml: boolean
}

/** Some of Defuddle's extractors would call a site's API, which nobody has approved. */
const OFFLINE = {
  markdown: true,
  useAsync: false,
  fetch: () => Promise.reject(new Error('Offline')),
}
/** These guesses suit articles. In reference manuals they drop signatures and whole sections. */
const NO_GUESSES = {
  removePartialSelectors: false,
  removeLowScoring: false,
  removeContentPatterns: false,
}
const KEEP_ALL = {
  ...NO_GUESSES,
  contentSelector: 'body',
  removeExactSelectors: false,
  removeHiddenElements: false,
  removeSmallImages: false,
  standardize: false,
}
const UNDECLARED = 'undeclared'

/** The main process is compiled without the types of the DOM. */
interface Link {
  textContent: string
  childNodes: unknown[]
  replaceWith(...nodes: unknown[]): void
}
type Page = Parameters<typeof Defuddle>[0] & { querySelectorAll(selector: string): Link[] }

/** linkedom does not add the elements that HTML lets a page leave out. */
function documentOf(html: string): Page {
  const inner = html.replace(/<!doctype[^>]*>|<\/?html\b[^>]*>/gi, '')
  const whole = /<body[\s>]/i.test(inner) ? inner : `<body>${inner}</body>`
  const { document } = parseHTML(`<html>${whole}</html>`) as unknown as { document: Page }
  // Defuddle takes a heading's link to itself for decoration, even if it is a function's name.
  for (const link of document.querySelectorAll(':is(h1, h2, h3, h4, h5, h6) a[href*="#"]')) {
    if (/[\p{L}\d]/u.test(link.textContent)) link.replaceWith(...link.childNodes)
  }
  return document
}

const CODE_OR_ESCAPE =
  /^[ \t>]*(`{3,}).*\n[^]*?^[ \t>]*\1$|\$\$[^]*?\$\$|(`+)[^`\n].*?\2|\\([\\`*_[\]<>])/gm

/** A model needs no escapes, and `ghp\_…` would pass the secret scan. Code and formulas have none. */
const unescaped = (markdown: string): string =>
  markdown.replace(CODE_OR_ESCAPE, (whole, _fence, _ticks, sign?: string) => sign ?? whole)

/** All of a piece of HTML. */
export async function markdownOf(html: string): Promise<string> {
  const options = { ...OFFLINE, ...KEEP_ALL }
  if (html === '') return ''
  // Defuddle drops a heading at the very start, which it takes for the title.
  const { content } = await Defuddle(documentOf(`<h1>Title</h1>${html}`), undefined, options)
  return unescaped(content)
}

/** In the encoding that the page declares, as a browser finds it. Otherwise like a file. */
async function decode({ bytes, charset, isHtml }: WebText): Promise<string | undefined> {
  const declared = sniffEncoding(isHtml ? bytes : bytes.subarray(0, 3), {
    transportLayerEncodingLabel: charset,
    defaultEncoding: UNDECLARED,
  })
  if (declared !== UNDECLARED) return new TextDecoder(declared).decode(bytes)
  return (await decodeText(Buffer.from(bytes)))?.text
}

/** A page's main content as Markdown, and other text as it is. Undefined for what is not text. */
export async function webText(page: WebText): Promise<string | undefined> {
  const text = await decode(page)
  if (text === undefined || !page.isHtml) return text
  const { title, content } = await Defuddle(documentOf(text), page.url, {
    ...OFFLINE,
    ...NO_GUESSES,
  })
  const body = unescaped(content)
    .replace(/\]\(data:[^)]*\)/g, '](embedded)')
    .trim()
  const empty = '(The page has no text of its own. If scripts draw it, open it with browser.)'
  return `${title ? `# ${title}\n\n` : ''}${body || empty}`
}
