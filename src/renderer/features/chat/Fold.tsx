import { ChevronRight, type LucideIcon } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface FoldProps {
  icon: LucideIcon
  title: string
  className?: string
  /** Each new value opens it. */
  openFor?: object
  whileClosed?: ReactNode
  children: () => ReactNode
}

/** Whether something is unfolded. Each new `cause`, such as a search's match, unfolds it. */
export function useOpening(cause: object | undefined): [boolean, (isOpen: boolean) => void] {
  const [isOpen, setIsOpen] = useState(false)
  const [lastCause, setLastCause] = useState<object>()
  if (cause && cause !== lastCause) {
    setLastCause(cause)
    setIsOpen(true)
  }
  return [isOpen, setIsOpen]
}

/** A quiet line that opens. What it holds is drawn only then. */
export function Fold(props: FoldProps) {
  const { icon: Icon, title, className = '', openFor, whileClosed, children } = props
  const [isOpen, setIsOpen] = useOpening(openFor)
  return (
    <div className={`fold ${className}`}>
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
      {isOpen ? <div className="fold-body">{children()}</div> : whileClosed}
    </div>
  )
}
