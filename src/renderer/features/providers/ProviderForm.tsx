import { ChevronDown } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { addressOf, presetById, PRESETS } from '../../../shared/presets.ts'
import type { ProviderView } from '../../../shared/providers.ts'
import { say } from '../../i18n.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { WebLink } from '../../ui/Links.tsx'
import { Menu } from '../../ui/Menu.tsx'
import { Select } from '../../ui/Select.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { HeaderField } from './HeaderField.tsx'
import { TestReport } from './TestReport.tsx'
import { useLacksKeyring } from './use-lacks-keyring.ts'
import { fieldsFor, useProviderForm } from './use-provider-form.ts'
import './providers.css'

const DIALECTS = ['chat', 'messages', 'responses'] as const

/** A gateway lists hundreds of models, so part of a name narrows the menu. */
function narrowed(models: string[], typed: string): string[] {
  const matches = models.filter((id) => id.toLowerCase().includes(typed.trim().toLowerCase()))
  return matches.length === 0 || models.includes(typed) ? models : matches
}

interface Props {
  saved?: ProviderView
  saveLabel: string
  onSaved: () => void
  onCancel?: () => void
}

export function ProviderForm({ saved, saveLabel, onSaved, onCancel }: Props) {
  const { t } = useTranslation(['providers', 'common'])
  const { fields, outcome, models, change, ...form } = useProviderForm(saved)
  const preset = presetById(fields.presetId)
  const address = addressOf(preset, fields.baseUrl)
  const keysUrl = (address?.label.startsWith('china') && preset.chinaKeysUrl) || preset.keysUrl
  const lacksKeyring = useLacksKeyring(Boolean(fields.key || fields.headerLines))
  const keepsKey =
    saved !== undefined && !['missing', 'none'].includes(saved.keyState) && fields.id !== undefined
  const isKeyOptional = preset.isLocal || preset.id === 'custom'
  const hint = preset.isLocal ? 'localHint' : preset.id === 'azure' ? 'azureHint' : undefined
  const canAsk =
    fields.baseUrl.trim() !== '' && (Boolean(fields.key?.trim()) || keepsKey || isKeyOptional)
  const isComplete = canAsk && fields.model.trim() !== ''
  const name =
    (preset.id === 'custom' && URL.parse(fields.baseUrl)?.host) || t(`preset.${preset.id}`)
  const save = () => isComplete && form.save(name, onSaved)

  return (
    <div className="provider-form">
      <div className="provider-row">
        <Select
          label={t('form.provider')}
          value={preset.id}
          options={PRESETS.map(({ id }) => ({ value: id, label: t(`preset.${id}`) }))}
          onChange={(id) => change({ ...fieldsFor(id), id: undefined })}
        />
        {preset.addresses.length > 1 && (
          <Select
            label={t('form.service')}
            value={address?.baseUrl ?? null}
            options={preset.addresses.map(({ baseUrl, label }) => ({
              value: baseUrl,
              label: t(`address.${label}`),
            }))}
            onChange={(baseUrl) =>
              change({
                ...fieldsFor(preset.id, baseUrl),
                key: fields.key,
                headerLines: fields.headerLines,
              })
            }
          />
        )}
        {preset.id === 'custom' && (
          <Select
            label={t('form.dialect')}
            value={fields.dialect}
            options={DIALECTS.map((value) => ({ value, label: t(`dialect.${value}`) }))}
            onChange={(dialect) => change({ dialect })}
          />
        )}
      </div>
      <TextField
        label={t('form.address')}
        value={fields.baseUrl}
        onChange={(baseUrl) => change({ baseUrl })}
        placeholder={preset.ownAddress?.example ?? 'https://…'}
        description={hint && t(`form.${hint}`)}
        spellCheck={false}
      />
      <div className="provider-key">
        <TextField
          label={t('form.key')}
          type="password"
          value={fields.key ?? ''}
          onChange={(key) => change({ key })}
          onSubmit={save}
          placeholder={
            keepsKey ? t('form.keyKept') : isKeyOptional ? t('form.keyOptional') : undefined
          }
        />
        {keysUrl && <WebLink url={keysUrl}>{t('form.getKey')}</WebLink>}
      </div>
      {lacksKeyring && (
        <Checkbox
          isSelected={fields.allowsPlainText}
          onChange={(allowsPlainText) => change({ allowsPlainText })}
        >
          {t('form.plainText')}
        </Checkbox>
      )}
      <div className="provider-row">
        <TextField
          label={t('form.model')}
          value={fields.model}
          onChange={(model) => change({ model })}
          onSubmit={save}
          spellCheck={false}
        />
        <Menu
          trigger={
            <IconButton
              icon={ChevronDown}
              label={t('form.choose')}
              isDisabled={models.length === 0}
            />
          }
          items={narrowed(models, fields.model).map((model) => ({
            id: model,
            label: model,
            onAction: () => change({ model }),
          }))}
        />
        <Button isDisabled={!canAsk} onPress={form.listModels}>
          {t('form.listModels')}
        </Button>
      </div>
      <HeaderField value={fields.headerLines} onChange={(headerLines) => change({ headerLines })} />
      <div role="status" className="provider-outcome" data-state={outcome.state}>
        {outcome.state === 'busy' && t('form.testing')}
        {outcome.state === 'listed' && t('form.listed', { total: form.listedCount })}
        {outcome.state === 'failed' && say(outcome.problem)}
        {outcome.state === 'tested' && <TestReport failure={outcome.failure} />}
      </div>
      <div className="provider-actions">
        <Button isDisabled={!isComplete} onPress={form.test}>
          {t('form.test')}
        </Button>
        {onCancel && <Button onPress={onCancel}>{t('common:cancel')}</Button>}
        <Button variant="primary" isDisabled={!isComplete} onPress={save}>
          {saveLabel}
        </Button>
      </div>
    </div>
  )
}
