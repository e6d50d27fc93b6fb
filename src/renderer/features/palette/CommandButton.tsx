import type { LucideIcon } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { type CommandId, commands } from '../../../shared/commands.ts'
import { runCommand } from '../../state/commands.ts'
import { IconButton } from '../../ui/Button.tsx'
import { formatShortcut } from './shortcuts.ts'

interface CommandButtonProps {
  command: CommandId
  icon: LucideIcon
  isPressed?: boolean
}

export function CommandButton({ command, icon, isPressed }: CommandButtonProps) {
  const { t } = useTranslation('desktop')
  const label = t(`commands.${command}`).replace(/…$/, '')
  const { shortcut } = commands[command]
  return (
    <IconButton
      icon={icon}
      label={label}
      title={shortcut ? `${label} (${formatShortcut(shortcut)})` : label}
      aria-pressed={isPressed}
      onPress={() => runCommand(command)}
    />
  )
}
