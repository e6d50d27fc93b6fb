import {
  ArrowLeft,
  Eraser,
  Monitor,
  RotateCw,
  Smartphone,
  SquareMousePointer,
  X,
} from 'lucide-react'
import { type Ref, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type PageState, pageWidth } from '../../../shared/browser.ts'
import { request } from '../../bridge.ts'
import { closeSidePane } from '../../state/side-pane.ts'
import { IconButton } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { showBrowser } from './open.ts'

const WIDTH_ICONS = { phone: Smartphone, desktop: Monitor }

interface Props {
  conversationId: string
  page: PageState
  addressRef: Ref<HTMLInputElement>
  isPicking: boolean
  onPicking: (isPicking: boolean) => void
}

export function Toolbar({ conversationId, page, addressRef, isPicking, onPicking }: Props) {
  const { t } = useTranslation('browser')
  const [typed, setTyped] = useState<string>()
  const ask = (name: 'browser:back' | 'browser:discard') =>
    void request(name, { conversationId }).catch(showError)

  function go() {
    showBrowser(conversationId, typed ?? page.url)
    setTyped(undefined)
  }

  return (
    <div className="browser-bar" data-loading={page.isLoading}>
      <IconButton
        icon={ArrowLeft}
        label={t('back')}
        isDisabled={!page.canGoBack}
        onPress={() => ask('browser:back')}
      />
      <IconButton
        icon={RotateCw}
        label={t('reload')}
        isDisabled={!page.url}
        onPress={() => showBrowser(conversationId, page.url)}
      />
      <TextField
        ref={addressRef}
        isLabelHidden
        className="browser-address"
        label={t('address')}
        placeholder={t('addressHint')}
        value={typed ?? page.url}
        onChange={setTyped}
        onSubmit={go}
        onBlur={() => setTyped(undefined)}
      />
      {pageWidth.options.map((width) => (
        <IconButton
          key={width}
          icon={WIDTH_ICONS[width]}
          label={t(`width.${width}`)}
          aria-pressed={page.width === width}
          onPress={() => void request('browser:width', { conversationId, width }).catch(showError)}
        />
      ))}
      <IconButton
        icon={SquareMousePointer}
        label={t('pick')}
        aria-pressed={isPicking}
        isDisabled={!page.url || page.ending !== undefined}
        onPress={() => onPicking(!isPicking)}
      />
      <IconButton
        icon={Eraser}
        label={t('discard')}
        isDisabled={!page.url}
        onPress={() => ask('browser:discard')}
      />
      <IconButton icon={X} label={t('close')} onPress={closeSidePane} />
    </div>
  )
}
