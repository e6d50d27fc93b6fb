import { ChevronLeft, ChevronRight } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { LedgerFilter, LedgerLine } from '../../../shared/api/permissions.ts'
import { request } from '../../bridge.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { formatTime } from '../../ui/format.ts'
import { Select } from '../../ui/Select.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError, showToast } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { ruleName } from './rule-words.tsx'
import './permissions.css'

const PAGE_SIZE = 100
const FILTERS: LedgerFilter[] = ['all', 'user', 'rule', 'mode', 'blocked']
const COLUMNS = ['time', 'call', 'decidedBy', 'outcome'] as const
const TONES = {
  done: 'success',
  failed: 'warning',
  interrupted: 'warning',
  withheld: 'warning',
  denied: 'danger',
  refused: 'danger',
}

export function LedgerDialog({ folder, onClose }: { folder: string; onClose: () => void }) {
  const { t } = useTranslation(['permissions', 'common'])
  const [view, setView] = useState({ query: '', filter: 'all' as LedgerFilter, offset: 0 })
  const { query, filter, offset } = view
  const search = { folder, ...view, limit: PAGE_SIZE }
  const { value: page } = useFetch([search], () => request('ledger:search', search), {
    onError: showError,
  })
  const total = page?.total ?? 0
  const end = Math.min(offset + PAGE_SIZE, total)

  useEffect(() => () => void request('ledger:close').catch(showError), [])

  const save = (format: 'csv' | 'json') =>
    void request('ledger:export', { folder, query, filter, format })
      .then((file) => request('desktop:save', file))
      .then((isSaved) => isSaved && showToast(t('ledger.exported')), showError)

  const footer = (
    <>
      <div className="ledger-pages">
        <IconButton
          icon={ChevronLeft}
          label={t('ledger.newer')}
          isDisabled={offset === 0}
          onPress={() => setView({ ...view, offset: offset - PAGE_SIZE })}
        />
        <span aria-live="polite" className="permissions-note">
          {total > 0 && t('ledger.range', { from: offset + 1, to: end, total })}
        </span>
        <IconButton
          icon={ChevronRight}
          label={t('ledger.older')}
          isDisabled={end >= total}
          onPress={() => setView({ ...view, offset: end })}
        />
      </div>
      {(['csv', 'json'] as const).map((format) => (
        <Button key={format} isDisabled={total === 0} onPress={() => save(format)}>
          {t(`ledger.${format}`)}
        </Button>
      ))}
    </>
  )
  const nothing = query || filter !== 'all' ? t('ledger.noMatch') : t('ledger.empty')

  return (
    <Dialog
      title={t('ledger.title')}
      size="large"
      className="ledger"
      footer={footer}
      onClose={onClose}
    >
      <div className="ledger-search">
        <TextField
          autoFocus
          label={t('ledger.search')}
          placeholder={t('ledger.search')}
          isLabelHidden
          value={query}
          onChange={(text) => setView({ filter, query: text, offset: 0 })}
        />
        <Select
          label={t('ledger.show')}
          isLabelHidden
          value={filter}
          options={FILTERS.map((value) => ({ value, label: t(`filter.${value}`) }))}
          onChange={(value) => setView({ query, filter: value, offset: 0 })}
        />
      </div>
      {page && total > 0 ? (
        <section key={offset} className="ledger-rows" tabIndex={0} aria-label={t('filter.all')}>
          <table>
            <thead>
              <tr>
                {COLUMNS.map((column) => (
                  <th key={column}>{t(`ledger.${column}`)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {page.lines.map((line, at) => (
                <Row key={at} line={line} />
              ))}
            </tbody>
          </table>
        </section>
      ) : (
        <p className="permissions-empty">{page ? nothing : t('common:loading')}</p>
      )}
    </Dialog>
  )
}

function Row({ line }: { line: LedgerLine }) {
  const { t } = useTranslation('permissions')
  const { at, tool, subject, conversationTitle, decision, outcome } = line
  const why =
    decision?.rules?.map(ruleName).join(', ') ??
    (decision?.by === 'user' ? decision.reason : undefined)
  return (
    <tr>
      <td className="permissions-note">{formatTime(at)}</td>
      <td>
        <code title={subject}>
          <VisibleText text={subject || tool} />
        </code>
        <div className="permissions-note truncate">
          {tool} · {conversationTitle}
        </div>
      </td>
      <td>
        {decision ? t(`decider.${decision.by}`) : '–'}
        {why && (
          <div className="permissions-note truncate" title={why}>
            <VisibleText text={why} />
          </div>
        )}
      </td>
      <td>
        <span className="permissions-tag" data-tone={outcome && TONES[outcome]}>
          {t(`outcome.${outcome ?? 'open'}`)}
        </span>
      </td>
    </tr>
  )
}
