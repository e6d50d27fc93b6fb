import type { ReactNode } from 'react'
import type { Described } from '../../../shared/extensions.ts'

/** A list under a heading. Without rows it shows `empty`, or nothing at all. */
export function Group({
  title,
  empty,
  rows,
}: {
  title: string
  empty?: string
  rows: ReactNode[]
}) {
  if (rows.length === 0 && !empty) return null
  return (
    <>
      <h3>{title}</h3>
      {rows.length > 0 ? <ul>{rows}</ul> : <p className="extensions-muted">{empty}</p>}
    </>
  )
}

export const describedRow = ({ name, description, path }: Described) => (
  <li key={path}>
    <strong>{name}</strong>
    <p>{description}</p>
    <code>{path}</code>
  </li>
)
