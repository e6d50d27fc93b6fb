import { languageOf } from './languages.ts'

export interface FileReference {
  path: string
  line?: number
}

const MAX_LENGTH = 500
const REFERENCE = /^((?:[a-z]:)?[^\s:#*?"'`<>|=,;{}$]+)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$/i
/** Windows contacts the host of `\\host\share` as soon as the path is looked at. */
const NAMES_A_HOST = /[\\/]{2}/
const EXTENSION = /\.[a-z][a-z\d]{0,9}$/i
const PLAIN_FILE = /\.(?:txt|csv|lock|png|jpe?g|gif|webp)$/i
/** Members such as `process.env` and `a.r` look like file names too. */
const LIKELY_MEMBER = /\.(?:env|r|diff|patch|make|shell|batch|properties)$/i

/** Reads `src/a.ts`, `a.ts:12`, `a.ts:12:5`, `a.ts:12-20` and `a.ts#L12`; null for anything else. */
export function parseFileReference(text: string): FileReference | null {
  const [, path, line] = (text.length <= MAX_LENGTH && REFERENCE.exec(text)) || []
  if (!path || !EXTENSION.test(path) || NAMES_A_HOST.test(path)) return null
  const isKnownKind = (languageOf(path) && !LIKELY_MEMBER.test(path)) || PLAIN_FILE.test(path)
  if (!isKnownKind && !/[\\/]/.test(path)) return null
  return { path: path.replace(/^\.[\\/]/, ''), line: line ? Number(line) : undefined }
}

/**
 * A file name, with its folders and line. Chinese prose has no spaces, so a path may hold any letter
 * only after a slash, or as a first folder that is all Chinese, and it ends with its extension.
 */
const IN_PROSE =
  /(?<![\w./:\\-])(?!(?<=\p{L})\/)((?:(?<!\p{sc=Han})\p{sc=Han}{1,20}(?=\/)|[\w.-]*)(?:\/[\p{L}\p{N}_./-]{0,300}?)?\.[a-z][a-z\d]*(?![\w/-]|\.\w)(?::\d+(?:[:-]\d+)?)?)/iu

/** Cuts prose into plain text and the file references in it. A bare `Node.js` is no file. */
export const splitAtFileReferences = (
  prose: string,
): { text: string; file: FileReference | null }[] =>
  prose.split(IN_PROSE).map((text, index) => ({
    text,
    file: index % 2 === 1 && /[/:]/.test(text) ? parseFileReference(text) : null,
  }))

export const mentionOf = (path: string): string => (/\s/.test(path) ? `@"${path}"` : `@${path}`)

/** The file that a Markdown link names, from a document in `directory`. Headings are not sought. */
export function resolveFileLink(target: string, directory: string): FileReference | null {
  const file = parseFileReference(target.replace(/#(?!L\d).*/, ''))
  if (!file || directory === '' || /^(?:[a-z]:)?[\\/]/i.test(file.path)) return file
  const names = directory.split('/')
  for (const name of file.path.split('/')) {
    if (name === '..' && names.length > 0 && names.at(-1) !== '..') names.pop()
    else names.push(name)
  }
  return { ...file, path: names.join('/') }
}
