import { X } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { IconButton } from './Button.tsx'

interface DialogProps {
  title: string
  onClose: () => void
  size?: 'small' | 'medium' | 'large'
  footer?: ReactNode
  className?: string
  children: ReactNode
}

/** A modal over the whole window, open for as long as it is rendered. */
export function Dialog(props: DialogProps) {
  const { title, onClose, size = 'medium', footer, className = '', children } = props
  const { t } = useTranslation()
  const frame = useRef<HTMLDivElement>(null)
  // When the focused control is removed, the focus falls to the body, where the modal hears no key.
  const closeIfUnfocused = useEffectEvent(({ key, target }: KeyboardEvent) => {
    const isOnTop = frame.current && !frame.current.closest('[inert]')
    if (key === 'Escape' && target === document.body && isOnTop) onClose()
  })
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => closeIfUnfocused(event)
    document.addEventListener('keydown', listen)
    return () => document.removeEventListener('keydown', listen)
  }, [])
  return (
    <ModalOverlay isOpen isDismissable onOpenChange={() => onClose()} className="dialog-backdrop">
      <Modal ref={frame} className={`dialog-frame dialog-${size} ${className}`}>
        <AriaDialog className="dialog">
          <div className="dialog-header">
            <Heading slot="title" className="truncate">
              {title}
            </Heading>
            <IconButton icon={X} label={t('close')} onPress={() => onClose()} />
          </div>
          <div className="dialog-body">{children}</div>
          {footer && <div className="dialog-footer">{footer}</div>}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  )
}
