import { type CommandId, commandIds, commands } from '../../../shared/commands.ts'
import { runCommand } from '../../state/commands.ts'
import { isComposing } from '../../ui/keys.ts'

export const isMac = navigator.platform.startsWith('Mac')

const MAC_SYMBOLS: Record<string, string> = { Cmd: '⌘', Ctrl: '⌃', Shift: '⇧', Alt: '⌥' }
/** Where a layout or Shift puts another character on a key, its place on the keyboard counts. */
const KEY_AT: Record<string, string> = { Backquote: '`', Equal: '=', NumpadAdd: '=', Digit0: '0' }

const keysOf = (shortcut: string) =>
  shortcut.replace('CmdOrCtrl', isMac ? 'Cmd' : 'Ctrl').split('+')

export const formatShortcut = (shortcut: string): string =>
  isMac
    ? keysOf(shortcut)
        .map((key) => MAC_SYMBOLS[key] ?? key)
        .join('')
    : keysOf(shortcut).join('+')

function keyOf({ key, code }: KeyboardEvent): string {
  if (key === '+') return '='
  if (/^[a-z,./=-]$/i.test(key)) return key.toUpperCase()
  return KEY_AT[code] ?? /^Key(.)$/.exec(code)?.[1] ?? key
}

function isPressed(event: KeyboardEvent, shortcut: string | undefined): boolean {
  if (!shortcut) return false
  const keys = keysOf(shortcut)
  return (
    keys.at(-1) === keyOf(event) &&
    keys.includes('Cmd') === event.metaKey &&
    keys.includes('Ctrl') === event.ctrlKey &&
    keys.includes('Shift') === event.shiftKey &&
    !event.altKey
  )
}

function commandFor(event: KeyboardEvent): CommandId | undefined {
  if (!(event.ctrlKey || event.metaKey) || isComposing(event)) return undefined
  return commandIds.find(
    (id) => isPressed(event, commands[id].shortcut) || isPressed(event, commands[id].alias),
  )
}

/** Ctrl and a letter means something to a shell, so the terminal keeps those. */
const belongsToShell = ({ target, ctrlKey, shiftKey, code }: KeyboardEvent) =>
  target instanceof Element &&
  target.closest('.xterm') !== null &&
  ctrlKey &&
  !shiftKey &&
  code.startsWith('Key')

export function listenForShortcuts(): void {
  const answer = (event: KeyboardEvent) => {
    const id = commandFor(event)
    if (!id || belongsToShell(event)) return
    event.preventDefault()
    event.stopPropagation()
    if (!event.repeat) runCommand(id)
  }
  window.addEventListener('keydown', answer, { capture: true })
}
