import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { Verbatim } from '../approval/parts.tsx'
import { useModes } from './modes.ts'

export function EndCommandsDialog() {
  const { t } = useTranslation(['project', 'common'])
  const ending = useModes((state) => state.ending)
  if (!ending) return null
  const cancel = () => ending.decide(false)
  const footer = (
    <>
      <Button autoFocus onPress={cancel}>
        {t('common:cancel')}
      </Button>
      <Button variant="primary" onPress={() => ending.decide(true)}>
        {t('endProcesses.confirm')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('endProcesses.title')} size="small" footer={footer} onClose={cancel}>
      <p>{t('endProcesses.why')}</p>
      <Verbatim text={ending.commands} />
    </Dialog>
  )
}
