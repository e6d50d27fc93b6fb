import { Play } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'

export function TourButton() {
  const { t, i18n } = useTranslation('providers')
  const language = i18n.language === 'zh-CN' ? 'zh-CN' : 'en'
  function start() {
    const { show, closeDialog } = useDesktop.getState()
    closeDialog()
    request('tour:start', { language }).then(show, showError)
  }
  return (
    <Button title={t('tourHint')} onPress={start}>
      <Play size={14} aria-hidden />
      {t('tour')}
    </Button>
  )
}
