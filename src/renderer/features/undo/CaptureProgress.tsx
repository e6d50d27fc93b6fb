import { History, TriangleAlert } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { CaptureStatus } from '../../../shared/changes.ts'
import { request, subscribe } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { formatCount, limitsInWords } from './limits.ts'
import './undo.css'

function useCaptureStatus(folder: string): CaptureStatus | null {
  const [last, setLast] = useState<{ folder: string; status: CaptureStatus | null }>()
  useEffect(() => {
    request('undo:status', { folder }).then((status) => setLast({ folder, status }), showError)
    return subscribe('undo:status', (update) => update.folder === folder && setLast(update))
  }, [folder])
  return last?.folder === folder ? last.status : null
}

function Warning({ title, explanation }: { title: string; explanation: string }) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <>
      <Button variant="ghost" className="undo-warning" onPress={() => setIsOpen(true)}>
        <TriangleAlert size={14} aria-hidden />
        {title}
      </Button>
      {isOpen && (
        <Dialog title={title} size="small" onClose={() => setIsOpen(false)}>
          {explanation}
        </Dialog>
      )}
    </>
  )
}

/** The first copy while it is being made, and afterwards whatever kept it from being whole. */
export function CaptureProgress({ folder }: { folder: string }) {
  const { t } = useTranslation('undo')
  const { isCopying, files = 0, shortfall, problem } = useCaptureStatus(folder) ?? {}
  if (problem) return <Warning title={t('status.unavailable')} explanation={say(problem)} />
  if (isCopying && files > 0) {
    return (
      <span className="undo-progress" title={t('status.copyingHint')}>
        <History size={14} aria-hidden />
        {t('status.copying', { files: formatCount(files) })}
      </span>
    )
  }
  if (!shortfall) return null
  const explanation = t(`status.${shortfall}`, limitsInWords())
  return <Warning title={t('status.partial')} explanation={explanation} />
}
