import i18next from 'i18next'
import { initReactI18next } from 'react-i18next'
import { i18nOptions, type resources } from '../shared/locales/index.ts'
import type { Phrase } from '../shared/phrase.ts'

declare module 'i18next' {
  interface CustomTypeOptions {
    defaultNS: 'common'
    resources: (typeof resources)['en']
  }
}

void i18next.use(initReactI18next).init(i18nOptions('en'))

/** Translates words that came from the main process. */
export const say = ({ key, params }: Phrase): string =>
  i18next.t(key, { replace: params, count: params?.count as number | undefined, defaultValue: key })

export { i18next }
