import { createInstance } from 'i18next'
import { i18nOptions } from '../../shared/locales/index.ts'
import { messageOf, type Phrase, UserError } from '../../shared/phrase.ts'

/** Words that were meant for the person, as the model is told them. */
export function inEnglish({ key, params }: Phrase): string {
  const i18n = createInstance()
  void i18n.init(i18nOptions('en'))
  return i18n.t(key, { ...params })
}

export const errorText = (error: unknown): string =>
  error instanceof UserError ? inEnglish(error.phrase) : messageOf(error)
