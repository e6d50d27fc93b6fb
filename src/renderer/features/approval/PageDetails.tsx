import { useTranslation } from 'react-i18next'
import type { PageEffect } from '../../../shared/effects.ts'
import { Fact, Verbatim } from './parts.tsx'

export function PageDetails({ effect: { action, url, target, text } }: { effect: PageEffect }) {
  const { t } = useTranslation('browser')
  const verb = action === 'type' || action === 'press' ? action : 'click'
  return (
    <>
      <Fact label={t('question.page')} value={url} />
      <Fact label={t(`question.${verb}`)} value={target ?? t('question.focused')} />
      {text && <Verbatim text={text} />}
      <p className="approval-note">{t('question.note')}</p>
    </>
  )
}
