import { Trash2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Rule } from '../../../shared/rules.ts'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { formatTime } from '../../ui/format.ts'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { NewRule } from './NewRule.tsx'
import { GroupText, ruleName } from './rule-words.tsx'
import './permissions.css'

export function RulesSettings() {
  const { t } = useTranslation('permissions')
  const folder = useDesktop((state) => state.folder)
  const { value: rules, reload } = useFetch([], () => request('rules:list'), { onError: showError })
  const byFolder = [...Map.groupBy(rules ?? [], (rule) => rule.folder)].sort(
    ([a], [b]) => Number(b === folder) - Number(a === folder),
  )
  const remove = (id: string) => void request('rules:remove', { id }).then(reload, showError)

  return (
    <div className="rules-settings">
      <section>
        <h3>{t('settings.rules')}</h3>
        <p className="permissions-note">{t('settings.about')}</p>
        {folder && <NewRule folder={folder} onAdded={reload} />}
        {rules?.length === 0 && <p className="permissions-empty">{t('settings.empty')}</p>}
        {byFolder.map(([path, own]) => (
          <div key={path}>
            <h4 className="truncate" title={path}>
              {path}
            </h4>
            <ul className="permissions-list">
              {own.map((rule) => (
                <RuleRow key={rule.id} rule={rule} onRemove={() => remove(rule.id)} />
              ))}
            </ul>
          </div>
        ))}
      </section>
      {folder && <RememberedSecrets folder={folder} />}
    </div>
  )
}

function RuleRow({ rule, onRemove }: { rule: Rule; onRemove: () => void }) {
  const { t } = useTranslation('permissions')
  const { match } = rule
  const pattern = ruleName(match)
  return (
    <li>
      <span className="permissions-tag" data-tone={rule.decision === 'deny' ? 'danger' : 'success'}>
        {t(`decision.${rule.decision}`)}
      </span>
      {match.kind === 'group' ? (
        <GroupText name={match.name} />
      ) : (
        <>
          <span className="permissions-note">{t(`kind.${match.kind}`)}</span>
          <code>
            <VisibleText text={pattern} />
          </code>
        </>
      )}
      {rule.scope === 'conversation' && (
        <span className="permissions-tag">{t('settings.oneConversation')}</span>
      )}
      <span className="permissions-note">{formatTime(rule.createdAt)}</span>
      <IconButton
        icon={Trash2}
        label={t('settings.remove', { rule: pattern })}
        onPress={onRemove}
      />
    </li>
  )
}

function RememberedSecrets({ folder }: { folder: string }) {
  const { t } = useTranslation('permissions')
  const {
    value: secrets = [],
    isCurrent,
    reload,
  } = useFetch([folder], () => request('secrets:list', { folder }), { onError: showError })
  const forget = (id: string) =>
    void request('secrets:forget', { folder, id }).then(reload, showError)
  return (
    <section>
      <h3>{t('settings.secrets')}</h3>
      <p className="permissions-note">{t('settings.aboutSecrets')}</p>
      {isCurrent && secrets.length === 0 && (
        <p className="permissions-empty">{t('settings.noSecrets')}</p>
      )}
      {secrets.length > 0 && (
        <ul className="permissions-list">
          {secrets.map(({ id, label, answer, at }) => (
            <li key={id}>
              <code>
                <VisibleText text={label} />
              </code>
              <span
                className="permissions-tag"
                data-tone={answer === 'reveal' ? 'warning' : undefined}
              >
                {t(`answer.${answer}`)}
              </span>
              <span className="permissions-note">{formatTime(at)}</span>
              <IconButton
                icon={Trash2}
                label={t('settings.forget', { label })}
                onPress={() => forget(id)}
              />
            </li>
          ))}
        </ul>
      )}
    </section>
  )
}
