import { X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { create } from 'zustand'
import { type Phrase, phraseOf } from '../../shared/phrase.ts'
import { say } from '../i18n.ts'
import { IconButton } from './Button.tsx'

const NOTICE_MS = 4000
const MAX_TOASTS = 3

interface Toast {
  text: string
  isError: boolean
}

const useToasts = create<Toast[]>(() => [])

const dismiss = (toast: Toast) =>
  useToasts.setState((toasts) => toasts.filter((other) => other !== toast), true)

function add(toast: Toast) {
  const others = useToasts.getState().filter(({ text }) => text !== toast.text)
  useToasts.setState([...others, toast].slice(-MAX_TOASTS), true)
}

export function showToast(text: string): void {
  const toast = { text, isError: false }
  add(toast)
  setTimeout(() => dismiss(toast), NOTICE_MS)
}

/** A problem stays until the person closes it. */
export const showProblem = (words: Phrase): void => add({ text: say(words), isError: true })

export const showError = (error: unknown): void => showProblem(phraseOf(error))

export function Toasts() {
  const { t } = useTranslation()
  const toasts = useToasts()
  return (
    // The attribute keeps toasts readable and clickable while a dialog is open.
    <div className="toasts" data-react-aria-top-layer>
      {toasts.map((toast) => (
        <div
          key={toast.text}
          role={toast.isError ? 'alert' : 'status'}
          className={toast.isError ? 'toast toast-error' : 'toast'}
        >
          <p>{toast.text}</p>
          <IconButton icon={X} label={t('dismiss')} onPress={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  )
}
