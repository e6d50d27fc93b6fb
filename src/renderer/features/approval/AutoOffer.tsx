import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import { makeDefaultMode, setMode } from '../composer/modes.ts'

export function AutoOffer({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('project')
  return (
    <section className="approval-offer">
      <p>{t('autoOffer.meaning')}</p>
      <Button onPress={() => void setMode(conversationId, 'auto')}>{t('autoOffer.accept')}</Button>
      <Button variant="ghost" onPress={() => void makeDefaultMode(conversationId, 'auto')}>
        {t('autoOffer.always')}
      </Button>
    </section>
  )
}
