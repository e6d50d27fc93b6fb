import { useTranslation } from 'react-i18next'
import type { SetupView } from '../../../shared/setup.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { describedRow, Group } from './Group.tsx'
import './found-setup.css'

interface Props {
  folder: string
  view: SetupView
  onChange: () => void
}

function RulesOfFile({ folder, rules, onChange }: Omit<Props, 'view'> & Pick<SetupView, 'rules'>) {
  const { t } = useTranslation('setup')
  const waiting = rules.filter(({ isApplied }) => !isApplied)
  async function add(chosen: SetupView['rules']): Promise<void> {
    for (const { match } of chosen)
      if (match) await request('rules:add', { folder, decision: 'allow', match }).catch(showError)
    onChange()
  }
  return (
    <li>
      <div className="found-row">
        <code>{rules[0]?.path}</code>
        {waiting.length > 1 && (
          <Button onPress={() => void add(waiting)}>
            {t('importAll', { count: waiting.length })}
          </Button>
        )}
      </div>
      {rules.map((rule, index) => (
        <div key={index} className="found-row">
          <span className="found-decision">{t(`decision.${rule.decision}`)}</span>
          <span className="found-text">
            <VisibleText text={rule.text} />
          </span>
          {rule.isApplied ? (
            <span className="extensions-state">
              {t(rule.sparesCommands ? 'fileToolsOnly' : 'inForce')}
            </span>
          ) : (
            <Button
              aria-label={t('importRule', { rule: rule.text })}
              onPress={() => void add([rule])}
            >
              {t('import')}
            </Button>
          )}
        </div>
      ))}
    </li>
  )
}

function HookRow({ hook }: { hook: SetupView['hooks'][number] }) {
  const { t } = useTranslation('setup')
  return (
    <li>
      <div className="found-row">
        <strong>{t(`event.${hook.event}`)}</strong>
        <span className="found-text">{hook.matcher}</span>
        <span className="extensions-state">{t(hook.isApproved ? 'approved' : 'notApproved')}</span>
      </div>
      <p className="found-text">
        <VisibleText text={hook.command} />
      </p>
      <code>{hook.path}</code>
    </li>
  )
}

/** Instructions, skills, commands, sub-agents, permissions and hooks, and what is left unused. */
export function FoundSetup({ folder, view, onChange }: Props) {
  const { t } = useTranslation(['setup', 'extensions'])
  const forgetHooks = () => request('setup:forget-hooks', { folder }).then(onChange, showError)
  return (
    <>
      <Group
        title={t('extensions:instructions')}
        empty={t('extensions:noInstructions')}
        rows={view.instructions.map(({ path, globs, imports }) => (
          <li key={path}>
            <code>{path}</code>
            {globs && <p>{t('forFiles', { globs: globs.join(', ') })}</p>}
            {imports.length > 0 && <p>{t('imports', { paths: imports.join(', ') })}</p>}
          </li>
        ))}
      />
      <Group
        title={t('extensions:skills')}
        empty={t('extensions:noSkills')}
        rows={view.skills.map(describedRow)}
      />
      <Group
        title={t('commands')}
        rows={view.commands.map((command) =>
          describedRow({ ...command, name: `/${command.name}` }),
        )}
      />
      <Group title={t('agents')} rows={view.agents.map(describedRow)} />
      <Group
        title={t('permissions')}
        rows={[...Map.groupBy(view.rules, ({ path }) => path)].map(([path, rules]) => (
          <RulesOfFile key={path} folder={folder} rules={rules} onChange={onChange} />
        ))}
      />
      <Group
        title={t('hooks')}
        rows={view.hooks.map((hook, index) => (
          <HookRow key={index} hook={hook} />
        ))}
      />
      {view.hooks.length > 0 && <Button onPress={() => void forgetHooks()}>{t('askAgain')}</Button>}
      <Group
        title={t('unusedTitle')}
        rows={[...new Set(view.unused.map(say))].map((words) => (
          <li key={words}>{words}</li>
        ))}
      />
    </>
  )
}
