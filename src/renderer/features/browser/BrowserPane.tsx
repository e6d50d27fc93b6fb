import { type CSSProperties, type KeyboardEvent, type ReactNode, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { PAGE_SIZES, type PageState } from '../../../shared/browser.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { showBrowser } from './open.ts'
import { PageInputs } from './PageInputs.tsx'
import { PickedElement } from './PickedElement.tsx'
import { Highlight, type Picked, Picker } from './Picker.tsx'
import { Toolbar } from './Toolbar.tsx'
import { usePageState, usePicture } from './use-page.ts'
import './browser.css'

interface Props {
  conversationId: string
}

function Screen({
  conversationId,
  page,
  children,
}: Props & { page: PageState; children: ReactNode }) {
  const picture = usePicture(conversationId)
  const { width, height } = PAGE_SIZES[page.width]
  return (
    <div className="browser-stage">
      <div
        className="browser-screen"
        style={{ '--width': width, '--height': height } as CSSProperties}
      >
        {picture && <img src={picture} alt={page.title || page.url} />}
        {children}
      </div>
    </div>
  )
}

/** Says why there is no page, and offers the conversation's servers. */
function NoPage({ conversationId, page }: Props & { page: PageState }) {
  const { t } = useTranslation('browser')
  const processes = useConversation(conversationId, ({ status }) => status.processes)
  const ending = page.url && page.ending
  const urls = ending ? [page.url] : (processes ?? []).flatMap((each) => each.urls)
  return (
    <div className="browser-empty">
      <p>{ending ? t(`ending.${ending}`) : t('empty')}</p>
      {urls.map((url) => (
        <Button key={url} onPress={() => showBrowser(conversationId, url)}>
          <span className="truncate">{t('open', { url })}</span>
        </Button>
      ))}
    </div>
  )
}

export function BrowserPane({ conversationId }: Props) {
  const { t } = useTranslation('browser')
  const page = usePageState(conversationId)
  const address = useRef<HTMLInputElement>(null)
  const [picking, setPicking] = useState<Picked | boolean>(false)
  const picked = typeof picking === 'object' ? picking : undefined
  const place = { conversationId, page }
  const size = PAGE_SIZES[page.width]
  const isLive = page.url !== '' && !page.ending
  const leavePage = () => address.current?.focus()

  function cancelPicking(event: KeyboardEvent) {
    if (event.key !== 'Escape' || !picking) return
    event.preventDefault()
    event.stopPropagation()
    setPicking(false)
    leavePage()
  }

  const note =
    picking === true ? t('pickHint') : page.dialog && t(`dialog.${page.dialog.kind}`, page.dialog)
  return (
    <section className="browser" aria-label={t('name')} onKeyDown={cancelPicking}>
      <Toolbar
        {...place}
        addressRef={address}
        isPicking={picking !== false}
        onPicking={setPicking}
      />
      {isLive ? (
        <Screen {...place}>
          {picked && <Highlight box={picked.box} size={size} />}
          {picking === true && (
            <Picker conversationId={conversationId} size={size} onPick={setPicking} />
          )}
          {!picking && (
            <PageInputs conversationId={conversationId} size={size} onLeave={leavePage} />
          )}
        </Screen>
      ) : (
        <NoPage {...place} />
      )}
      <p className="browser-note" role="status">
        {isLive && note}
      </p>
      {picked && <PickedElement {...place} picked={picked} onDone={() => setPicking(false)} />}
    </section>
  )
}
