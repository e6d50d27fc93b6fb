import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { PageState } from '../../../shared/browser.ts'
import { changeDraft, insertIntoComposer } from '../../state/composer.ts'
import { peekConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import type { Picked } from './Picker.tsx'

interface Props {
  conversationId: string
  page: PageState
  picked: Picked
  onDone: () => void
}

/** Takes the person's comment on an element, and puts both into the composer. */
export function PickedElement({ conversationId, page, picked, onDone }: Props) {
  const { t } = useTranslation(['browser', 'common'])
  const [comment, setComment] = useState('')
  const { selector, text, image } = picked

  function add() {
    const element = [`\`${selector}\``, text && JSON.stringify(text)].filter(Boolean).join(' ')
    const about = t('picked', { element, url: page.url, width: t(`width.${page.width}`) })
    if (peekConversation(conversationId)?.status.takesImages) {
      changeDraft(conversationId, ({ images }) => ({ images: [...images, image] }))
    }
    insertIntoComposer(conversationId, `${about}\n${comment}`)
    onDone()
  }

  return (
    <div className="browser-picked">
      <img src={`data:${image.mediaType};base64,${image.base64}`} alt="" />
      <div className="browser-picked-fields">
        <code className="truncate">{selector}</code>
        <TextField
          autoFocus
          isLabelHidden
          label={t('comment')}
          placeholder={t('commentHint')}
          value={comment}
          onChange={setComment}
          onSubmit={add}
        />
        <div className="browser-picked-buttons">
          <Button variant="ghost" onPress={onDone}>
            {t('common:cancel')}
          </Button>
          <Button variant="primary" onPress={add}>
            {t('add')}
          </Button>
        </div>
      </div>
    </div>
  )
}
