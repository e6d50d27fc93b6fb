import { ListChecks } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { lookOf } from './calls.ts'
import { Fold } from './Fold.tsx'
import { Pictures } from './Pictures.tsx'
import type { CallRow, Row } from './rows.ts'

const DEEDS = ['read', 'searched', 'ran', 'edited', 'browsed', 'other'] as const
const DEED_OF = new Map<string, (typeof DEEDS)[number]>([
  ['read_file', 'read'],
  ['glob', 'searched'],
  ['grep', 'searched'],
  ['bash', 'ran'],
  ['browser', 'browsed'],
  ['write_file', 'edited'],
  ['edit_file', 'edited'],
])

function countOf(deed: (typeof DEEDS)[number], calls: CallRow[]): number {
  const own = calls.filter(({ call }) => (DEED_OF.get(call.name) ?? 'other') === deed)
  const isOfFiles = deed === 'read' || deed === 'edited'
  return isOfFiles ? new Set(own.map(({ call }) => lookOf(call).subject)).size : own.length
}

interface Props {
  rows: readonly Row[]
  /** Each new value opens it. */
  openFor: object | undefined
  children: () => ReactNode
}

/** A run of finished steps as one line, with the pictures that they read or made. */
export function StepsFold({ rows, openFor, children }: Props) {
  const { t } = useTranslation('receipt')
  const calls = rows.filter((row) => row.type === 'call')
  const said = DEEDS.flatMap((deed) => {
    const count = countOf(deed, calls)
    return count > 0 ? t(`steps.${deed}`, { count }) : []
  }).join(t('comma'))
  return (
    <Fold
      icon={ListChecks}
      title={said.charAt(0).toUpperCase() + said.slice(1)}
      className="chat-steps"
      openFor={openFor}
      whileClosed={<Pictures results={calls.flatMap(({ result }) => result ?? [])} />}
    >
      {children}
    </Fold>
  )
}
