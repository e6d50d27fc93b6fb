import { FileText, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { changeDraft, type Draft } from '../../state/composer.ts'
import { useConversation } from '../../state/conversations.ts'
import { IconButton } from '../../ui/Button.tsx'

export function Attachments({
  conversationId,
  draft: { images, files },
}: {
  conversationId: string
  draft: Draft
}) {
  const { t } = useTranslation(['chat', 'thread'])
  const textOnlyModel = useConversation(conversationId, ({ status }) =>
    status.takesImages ? undefined : status.model?.model,
  )
  if (images.length + files.length === 0) return null
  const remover = (name: string, rest: Partial<Draft>) => (
    <IconButton
      icon={X}
      label={t('composer.remove', { name })}
      onPress={() => changeDraft(conversationId, () => rest)}
    />
  )
  return (
    <div className="composer-attachments">
      {images.map(({ mediaType, base64 }, index) => (
        <span key={index} className="chip">
          <img src={`data:${mediaType};base64,${base64}`} alt={t('image')} />
          {remover(t('image'), { images: images.toSpliced(index, 1) })}
        </span>
      ))}
      {files.map(({ name }, index) => (
        <span key={index} className="chip">
          <FileText size={13} aria-hidden />
          <span className="truncate">{name}</span>
          {remover(name, { files: files.toSpliced(index, 1) })}
        </span>
      ))}
      {images.length > 0 && textOnlyModel && (
        <p className="chat-notice" data-level="warning" role="alert">
          {t('thread:imageNotSent', { model: textOnlyModel })}
        </p>
      )}
    </div>
  )
}
