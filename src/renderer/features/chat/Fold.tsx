import { ChevronRight, type LucideIcon } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface FoldProps {
  icon: LucideIcon
  title: string
  children: () => ReactNode
}

/** A quiet line that opens. What it holds is drawn only then. */
export function Fold({ icon: Icon, title, children }: FoldProps) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <div className="fold">
      <button
        type="button"
        className="fold-title"
        aria-expanded={isOpen}
        onClick={() => setIsOpen(!isOpen)}
      >
        <Icon size={14} aria-hidden />
        <span className="truncate">{title}</span>
        <ChevronRight size={13} className="chevron" aria-hidden />
      </button>
      {isOpen && <div className="fold-body">{children()}</div>}
    </div>
  )
}
