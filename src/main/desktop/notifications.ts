import { type BrowserWindow, Notification } from 'electron'
import type { ConversationSummary } from '../../shared/conversation.ts'
import { phrase } from '../../shared/phrase.ts'
import type { Engine } from '../session/engine.ts'
import type { Translate } from './language.ts'

interface Notifying {
  engine: Engine
  window: BrowserWindow
  translate: Translate
  isWanted: () => boolean
  open: (conversation: ConversationSummary) => void
}

/** Tells the person of a question or a finished turn while the window is not in front. */
export function notifyInBackground({ engine, window, translate, isWanted, open }: Notifying): void {
  /** One for each conversation. Held here, since a collected notification loses its click. */
  const showing = new Map<string, Notification>()

  engine.onAttention((conversation, why) => {
    if (window.isDestroyed() || window.isFocused() || !isWanted()) return
    if (why === 'approval') window.flashFrame(true)
    if (!Notification.isSupported()) return
    // Some Linux desktops read the body as markup, so the person's words go in the title.
    const notification = new Notification({
      title: conversation.title || translate(phrase('desktop:untitled')),
      body: translate(phrase(`desktop:notification.${why}`)),
    })
    notification.on('click', () => open(conversation))
    showing.get(conversation.id)?.close()
    showing.set(conversation.id, notification)
    notification.show()
  })

  window.on('focus', () => {
    window.flashFrame(false)
    // A click on a notification focuses the window before the click itself arrives.
    const seen = [...showing.values()]
    setTimeout(() => seen.forEach((notification) => notification.close()), 1000)
  })
}
