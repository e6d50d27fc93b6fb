import { resources } from '../../../shared/locales/index.ts'

/** The tour's "model" is named after its language. */
export const scriptIn = (language: string) =>
  resources[language === 'zh-CN' ? language : 'en'].providers.script

export const FILES = { menu: 'menu.md', prices: 'prices.csv', draft: 'old-draft.md' }
