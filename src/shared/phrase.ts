import type { ZodError } from 'zod'

/** Words for the person, translated where they are shown. `key` is `area:name` in locales/. */
export interface Phrase {
  key: string
  params?: Record<string, string | number>
}

export const phrase = (key: string, params?: Phrase['params']): Phrase => ({ key, params })

/** A failure that the person can understand and act on. */
export class UserError extends Error {
  readonly phrase: Phrase

  constructor(key: string, params?: Phrase['params'], options?: ErrorOptions) {
    super(params ? `${key} ${JSON.stringify(params)}` : key, options)
    this.phrase = phrase(key, params)
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error)

/** The `code` of a system error, such as ENOENT. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'missing',
  ENOTDIR: 'missing',
  EACCES: 'forbidden',
  EPERM: 'forbidden',
  EROFS: 'readOnly',
  EISDIR: 'isFolder',
  EEXIST: 'exists',
  EBUSY: 'busy',
  ENAMETOOLONG: 'longName',
  ELOOP: 'loop',
}

const isInvalidInput = (error: unknown): error is ZodError =>
  error instanceof Error && error.name === 'ZodError'

export function phraseOf(error: unknown): Phrase {
  if (error instanceof UserError) return error.phrase
  if (isInvalidInput(error)) {
    const [issue] = error.issues
    const field = issue?.path.findLast((part) => typeof part === 'string') ?? '…'
    return issue?.code === 'too_big'
      ? phrase('common:tooBig', { field, limit: Number(issue.maximum) })
      : phrase('common:invalid', { field })
  }
  const problem = FILE_PROBLEMS[codeOf(error) ?? '']
  if (problem && error instanceof Error && 'path' in error)
    return phrase(`common:file.${problem}`, { path: String(error.path) })
  const isDiskFull = codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT'
  return phrase(isDiskFull ? 'common:diskFull' : 'common:unexpected', { detail: messageOf(error) })
}
