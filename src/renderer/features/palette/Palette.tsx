import { ChevronRight, File, Folder, MessageSquare } from 'lucide-react'
import { type KeyboardEvent, useState } from 'react'
import { Dialog, Modal, ModalOverlay } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { TextField } from '../../ui/TextField.tsx'
import { type Choice, useChoices } from './choices.ts'
import './palette.css'

const ICONS = { command: ChevronRight, conversation: MessageSquare, folder: Folder, file: File }
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

const keepInView = (element: HTMLElement | null) => {
  element?.scrollIntoView({ block: 'nearest' })
}

export function Palette({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation('desktop')
  const [query, setQuery] = useState('')
  const [active, setActive] = useState(0)
  const choices = useChoices(query.trim())
  const hasChoices = choices.length > 0

  function choose(choice: Choice | undefined) {
    if (!choice) return
    onClose()
    // After the focus has gone back, so that the command may move it.
    requestAnimationFrame(() => requestAnimationFrame(choice.run))
  }

  function move(event: KeyboardEvent) {
    const step = STEPS[event.key]
    if (!step || !hasChoices) return
    event.preventDefault()
    setActive((active + step + choices.length) % choices.length)
  }

  return (
    <ModalOverlay
      isOpen
      isDismissable
      onOpenChange={onClose}
      className="dialog-backdrop palette-backdrop"
    >
      <Modal className="dialog-frame dialog-medium">
        <Dialog className="dialog palette" aria-label={t('palette.title')}>
          <TextField
            role="combobox"
            label={t('palette.placeholder')}
            placeholder={t('palette.placeholder')}
            isLabelHidden
            autoFocus
            aria-expanded={hasChoices}
            aria-controls="palette-choices"
            aria-activedescendant={choices[active] && `palette-choice-${active}`}
            value={query}
            onChange={(text) => {
              setQuery(text)
              setActive(0)
            }}
            onKeyDown={move}
            onSubmit={() => choose(choices[active])}
          />
          <div
            id="palette-choices"
            role="listbox"
            className="options"
            aria-label={t('palette.title')}
            hidden={!hasChoices}
          >
            {choices.map((choice, index) => {
              const Icon = ICONS[choice.kind]
              return (
                <div
                  key={index}
                  id={`palette-choice-${index}`}
                  ref={index === active ? keepInView : undefined}
                  role="option"
                  className="option"
                  aria-selected={index === active}
                  onPointerMove={() => setActive(index)}
                  onClick={() => choose(choice)}
                >
                  <Icon size={15} aria-hidden />
                  <span className="truncate">{choice.label}</span>
                  <span className="palette-detail truncate">{choice.detail}</span>
                </div>
              )
            })}
          </div>
          {!hasChoices && <p role="status">{t('palette.nothing')}</p>}
        </Dialog>
      </Modal>
    </ModalOverlay>
  )
}
