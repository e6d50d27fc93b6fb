import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { request, subscribe } from '../../bridge.ts'
import { useConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'

/** Says that the conversation's folder has gone, and lets the person show where to. */
export function MissingFolder({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation(['project', 'conversation'])
  const folder = useConversation(conversationId, ({ summary }) => summary.folder) ?? ''
  const activity = useConversation(conversationId, ({ status }) => status.activity)
  const { value, reload } = useFetch([folder, activity], () =>
    request('project:status', { folder }),
  )
  useEffect(() => {
    window.addEventListener('focus', reload)
    const unsubscribe = subscribe('files:changed', reload)
    return () => {
      window.removeEventListener('focus', reload)
      unsubscribe()
    }
  }, [reload])
  if (!value?.missing) return null
  const { folder: missing, foundAt } = value.missing

  async function locate(known?: string) {
    const target = known ?? (await request('folder:pick'))
    if (target === null) return
    await request('project:locate', { folder: missing, target })
    useDesktop.getState().show((await request('conversation:open', { conversationId })).summary)
    await request('folder:forget', { folder: missing })
    reload()
  }

  return (
    <div role="alert" className="composer-missing">
      <p>
        {foundAt
          ? t('foundAt', { folder: missing, foundAt })
          : t('conversation:folderMissing', { folder: missing })}{' '}
        {t('follows')}
      </p>
      {foundAt && (
        <Button variant="primary" onPress={() => void locate(foundAt).catch(showError)}>
          {t('goOnThere')}
        </Button>
      )}
      <Button onPress={() => void locate().catch(showError)}>{t('locate')}</Button>
    </div>
  )
}
