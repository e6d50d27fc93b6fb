import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { FoundServers } from '../found/FoundServers.tsx'

const BLANK = { name: '', target: '', settings: '', isSandboxed: false }

/** The two ways to one more server: typing it, and importing another agent's. */
export function AddServer({ folder }: { folder: string }) {
  return (
    <>
      <ServerForm folder={folder} />
      <FoundServers folder={folder} />
    </>
  )
}

function ServerForm({ folder }: { folder: string }) {
  const { t } = useTranslation(['extensions', 'common'])
  const [draft, setDraft] = useState<typeof BLANK>()
  if (!draft) return <Button onPress={() => setDraft(BLANK)}>{t('addServer')}</Button>

  const change = (part: Partial<typeof BLANK>) => setDraft({ ...draft, ...part })
  const isComplete = draft.name.trim() !== '' && draft.target.trim() !== ''
  const add = () => {
    if (!isComplete) return
    request('servers:add', { folder, ...draft }).then(() => setDraft(undefined), showError)
  }

  return (
    <div className="extensions-form">
      <TextField
        label={t('name')}
        value={draft.name}
        onChange={(name) => change({ name })}
        onSubmit={add}
        autoFocus
      />
      <TextField
        label={t('target')}
        value={draft.target}
        onChange={(target) => change({ target })}
        onSubmit={add}
      />
      <label className="field">
        <span className="field-label">{t('settings')}</span>
        <textarea
          className="field-input"
          value={draft.settings}
          onChange={(event) => change({ settings: event.target.value })}
          spellCheck={false}
        />
        <span className="field-description">{t('settingsHint')}</span>
      </label>
      <Checkbox isSelected={draft.isSandboxed} onChange={(isSandboxed) => change({ isSandboxed })}>
        {t('sandboxed')}
      </Checkbox>
      <div className="extensions-server">
        <Button variant="primary" isDisabled={!isComplete} onPress={add}>
          {t('add')}
        </Button>
        <Button onPress={() => setDraft(undefined)}>{t('common:cancel')}</Button>
      </div>
    </div>
  )
}
