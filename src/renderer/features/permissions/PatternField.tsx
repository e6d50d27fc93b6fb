import { useTranslation } from 'react-i18next'
import { patternOf, withPattern } from '../../../shared/rule-text.ts'
import type { RuleMatch } from '../../../shared/rules.ts'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { GroupText } from './rule-words.tsx'

/** A rule while it is being edited. `typed` is left out until the person changes the pattern. */
export interface Pattern {
  match: RuleMatch
  typed?: string
}

export const matchOf = ({ match, typed }: Pattern): RuleMatch | null =>
  typed === undefined ? match : withPattern(match, typed)

interface Props {
  pattern: Pattern
  onChange: (pattern: Pattern) => void
  onSubmit?: () => void
  isLabelHidden?: boolean
}

export function PatternField({ pattern, onChange, ...field }: Props) {
  const { t } = useTranslation('permissions')
  const { match, typed } = pattern
  if (match.kind === 'group') return <GroupText name={match.name} />
  const isInvalid = Boolean(typed) && matchOf(pattern) === null
  return (
    <div className="rule-pattern">
      <TextField
        {...field}
        label={t(`kind.${match.kind}`)}
        value={typed ?? patternOf(match)}
        placeholder={match.kind === 'tool' ? undefined : t(`example.${match.kind}`)}
        readOnly={match.kind === 'tool' && match.fingerprint !== ''}
        spellCheck={false}
        aria-invalid={isInvalid}
        description={isInvalid ? t(`invalid.${match.kind}`) : undefined}
        onChange={(text) => onChange({ match, typed: text })}
      />
      {match.kind === 'command' && (
        <Checkbox
          isSelected={!match.isExact}
          onChange={(isSelected) => onChange({ typed, match: { ...match, isExact: !isSelected } })}
        >
          {t('rule.anyArguments')}
        </Checkbox>
      )}
    </div>
  )
}
