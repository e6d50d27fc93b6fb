import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Findings, Found } from '../../../shared/found.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import './found.css'

type OnImport = (id: string, typed: { key: string; model: string }) => void

function FoundRow({ found, onImport }: { found: Found; onImport: OnImport }) {
  const { t } = useTranslation('found')
  const { id, name, target, path, model, lacks = [] } = found
  const [typed, setTyped] = useState({ key: '', model: '' })
  const take = () => onImport(id, typed)

  return (
    <li>
      <div className="found-title">
        <strong className="truncate">{name}</strong>
        <span className="truncate">{model}</span>
        <Button aria-label={t('importNamed', { name })} onPress={take}>
          {t('import')}
        </Button>
      </div>
      <code>{target}</code>
      <small>{path}</small>
      {lacks.map((part) => (
        <TextField
          key={part}
          label={t(part === 'key' ? 'key' : 'model', { name })}
          type={part === 'key' ? 'password' : 'text'}
          value={typed[part]}
          onChange={(value) => setTyped({ ...typed, [part]: value })}
          onSubmit={take}
        />
      ))}
    </li>
  )
}

interface FoundListProps {
  title: string
  findings: Findings | undefined
  onImport: OnImport
  children?: ReactNode
}

/** Draws nothing where nothing was found. */
export function FoundList({ title, findings, onImport, children }: FoundListProps) {
  const { t } = useTranslation('found')
  const { found = [], problems = [] } = findings ?? {}
  if (found.length + problems.length === 0) return null

  return (
    <section className="found" aria-label={title}>
      <h3>{title}</h3>
      {problems.map(say).map((words) => (
        <p key={words} className="found-problem">
          {words}
        </p>
      ))}
      {found.length > 0 && (
        <>
          <p>{t('hint')}</p>
          {children}
          <ul>
            {found.map((one) => (
              <FoundRow key={one.id} found={one} onImport={onImport} />
            ))}
          </ul>
        </>
      )}
    </section>
  )
}
