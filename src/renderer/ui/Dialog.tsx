import { X } from 'lucide-react'
import type { ReactNode } from 'react'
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
  return (
    <ModalOverlay isOpen isDismissable onOpenChange={() => onClose()} className="dialog-backdrop">
      <Modal className={`dialog-frame dialog-${size} ${className}`}>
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
