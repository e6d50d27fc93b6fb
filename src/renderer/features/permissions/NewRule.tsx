import { useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type RuleDraft, ruleGroup, type RuleMatch } from '../../../shared/rules.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { baseName } from '../../ui/format.ts'
import { Select } from '../../ui/Select.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { matchOf, type Pattern, PatternField } from './PatternField.tsx'

const DECISIONS = ['allow', 'deny'] as const
const COMMAND: RuleMatch = { kind: 'command', words: [], isExact: false }
const BLANKS: RuleMatch[] = [
  COMMAND,
  { kind: 'group', name: 'reading' },
  { kind: 'write', pattern: '' },
  { kind: 'read', pattern: '' },
  { kind: 'folder', pattern: '' },
  { kind: 'host', host: '' },
  { kind: 'page', host: '' },
  { kind: 'variable', name: '' },
  { kind: 'tool', name: '', fingerprint: '' },
]

export function NewRule({ folder, onAdded }: { folder: string; onAdded: () => void }) {
  const { t } = useTranslation('permissions')
  const [chosen, setChosen] = useState<RuleDraft['decision']>('allow')
  const [pattern, setPattern] = useState<Pattern>({ match: COMMAND, typed: '' })
  const form = useRef<HTMLFieldSetElement>(null)
  const match = matchOf(pattern)
  // Allowing a tool takes its fingerprint, which only an approval has.
  const isTool = pattern.match.kind === 'tool'
  const group = pattern.match.kind === 'group' ? pattern.match.name : undefined
  const onlyAllows = group !== undefined || pattern.match.kind === 'folder'
  const decision = isTool ? 'deny' : onlyAllows ? 'allow' : chosen

  function add() {
    if (!match) return
    request('rules:add', { folder, decision, match }).then(() => {
      // The button is about to be disabled, and the keyboard would be left nowhere.
      form.current?.querySelector<HTMLElement>('input[type=text]')?.focus()
      setPattern({ ...pattern, typed: '' })
      onAdded()
    }, showError)
  }

  return (
    <fieldset ref={form} className="rule-new">
      <legend>{t('settings.addTo', { folder: baseName(folder) })}</legend>
      <Select
        label={t('settings.decision')}
        isLabelHidden
        isDisabled={isTool || onlyAllows}
        value={decision}
        options={DECISIONS.map((value) => ({ value, label: t(`decision.${value}`) }))}
        onChange={setChosen}
      />
      <Select
        label={t('settings.kind')}
        isLabelHidden
        value={pattern.match.kind}
        options={BLANKS.map(({ kind }) => ({ value: kind, label: t(`kind.${kind}`) }))}
        onChange={(kind) =>
          setPattern({ ...pattern, match: BLANKS.find((blank) => blank.kind === kind)! })
        }
      />
      {group ? (
        <Select
          label={t('kind.group')}
          isLabelHidden
          value={group}
          options={ruleGroup.options.map((value) => ({ value, label: t(`group.${value}`) }))}
          onChange={(name) => setPattern({ ...pattern, match: { kind: 'group', name } })}
        />
      ) : (
        <PatternField pattern={pattern} isLabelHidden onChange={setPattern} onSubmit={add} />
      )}
      <Button isDisabled={!match} onPress={add}>
        {t('settings.add')}
      </Button>
    </fieldset>
  )
}
