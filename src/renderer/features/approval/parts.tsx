import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Uncovered } from '../../../shared/changes.ts'
import type { UnknownEffect } from '../../../shared/effects.ts'
import { VisibleText } from '../../ui/VisibleText.tsx'

export const Caution = ({ children }: { children: ReactNode }) => (
  <div className="approval-caution">
    <TriangleAlert size={15} aria-hidden />
    <div>{children}</div>
  </div>
)

/** Text from the model or a file, whole and with nothing hidden. */
export const Verbatim = ({ text }: { text: string }) => (
  <pre className="approval-verbatim">
    <VisibleText text={text} />
  </pre>
)

export const Fact = ({ label, value }: { label: string; value: string }) => (
  <p className="approval-fact">
    <span>{label}</span>
    <code>
      <VisibleText text={value} />
    </code>
  </p>
)

interface EditorProps {
  label: string
  value: string
  onChange: (value: string) => void
}

export const Editor = ({ label, value, onChange }: EditorProps) => (
  <textarea
    className="approval-verbatim approval-editor"
    aria-label={label}
    value={value}
    onChange={(event) => onChange(event.target.value)}
    spellCheck={false}
    autoFocus
  />
)

export function ConfinementNote({ confinement }: { confinement: UnknownEffect['confinement'] }) {
  const { t } = useTranslation('approval')
  const words = t(`confinement.${confinement}`)
  const isConfined = confinement === 'sandboxed' || confinement === 'read-only'
  return isConfined ? <p className="approval-note">{words}</p> : <Caution>{words}</Caution>
}

export function BeyondUndo({ paths }: { paths: Uncovered[] }) {
  const { t } = useTranslation('approval')
  if (paths.length === 0) return null
  return (
    <Caution>
      {t('beyondUndo')} <VisibleText text={paths.map(({ path }) => path).join(', ')} />
    </Caution>
  )
}
