import { useTranslation } from 'react-i18next'
import { describeMatch } from '../../../shared/rule-text.ts'
import type { RuleGroup, RuleMatch } from '../../../shared/rules.ts'
import { i18next } from '../../i18n.ts'

export const ruleName = (match: RuleMatch): string =>
  match.kind === 'group' ? i18next.t(`permissions:group.${match.name}`) : describeMatch(match)

/** A kind of work in plain words: its name, and what allowing it means. */
export function GroupText({ name }: { name: RuleGroup }) {
  const { t } = useTranslation('permissions')
  return (
    <p className="rule-group">
      <strong>{t(`group.${name}`)}</strong>
      <span className="permissions-note">{t(`groupMeans.${name}`)}</span>
    </p>
  )
}
