import { useTranslation } from 'react-i18next'
import type { Question } from '../../../shared/approvals.ts'
import { ConfinementNote, Fact, Verbatim } from './parts.tsx'

export function HookDetails({ hooks, confinement }: Extract<Question, { kind: 'hooks' }>) {
  const { t } = useTranslation(['setup', 'approval'])
  return (
    <>
      {hooks.map(({ event, matcher, command, path }, index) => (
        <section key={index} className="approval-server">
          {path !== hooks[index - 1]?.path && <Fact label={t('approval:file')} value={path} />}
          <Fact label={t('when')} value={`${t(`event.${event}`)} ${matcher}`} />
          <Verbatim text={command} />
        </section>
      ))}
      <ConfinementNote confinement={confinement} />
      <p className="approval-note">{t('hooksNote')}</p>
    </>
  )
}
