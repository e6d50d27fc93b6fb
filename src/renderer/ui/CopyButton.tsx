import { Check, Copy } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { IconButton } from './Button.tsx'
import { showError } from './Toasts.tsx'

const CONFIRMATION_MS = 1500

export function CopyButton({ text, label }: { text: string; label?: string }) {
  const { t } = useTranslation()
  const [isCopied, setCopied] = useState(false)

  async function copy() {
    await navigator.clipboard.writeText(text)
    setCopied(true)
    setTimeout(() => setCopied(false), CONFIRMATION_MS)
  }

  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? t('copied') : (label ?? t('copy'))}
      onPress={() => void copy().catch(showError)}
    />
  )
}
