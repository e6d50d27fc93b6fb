import { createInstance } from 'i18next'
import { i18nOptions, type Language } from '../../shared/locales/index.ts'
import type { Phrase } from '../../shared/phrase.ts'

export type Translate = (words: Phrase) => string

/** The first of the person's languages that the app speaks. */
export function matchLanguage(preferred: string[]): Language {
  const spoken = preferred.find((tag) => /^(zh|en)(?![a-z])/.test(tag))
  return spoken?.startsWith('zh') ? 'zh-CN' : 'en'
}

export function createTranslate(language: () => Language): Translate {
  const i18n = createInstance()
  return ({ key, params }) => {
    if (!i18n.isInitialized) void i18n.init(i18nOptions('en'))
    return i18n.t(key, {
      lng: language(),
      replace: params,
      count: params?.count as number | undefined,
    })
  }
}
