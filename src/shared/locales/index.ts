import { en } from './en/index.ts'
import { zhCN } from './zh-CN/index.ts'

export const resources = { en, 'zh-CN': zhCN }
export type Language = keyof typeof resources

/** The i18next options of both processes. Neither puts a string into HTML, so none is escaped. */
export const i18nOptions = (language: Language) => ({
  lng: language,
  fallbackLng: 'en',
  defaultNS: 'common',
  resources,
  initAsync: false,
  interpolation: { escapeValue: false },
})
