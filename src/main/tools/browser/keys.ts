const MODIFIERS: Record<string, number> = { alt: 1, control: 2, ctrl: 2, meta: 4, cmd: 4, shift: 8 }
const CONTROL_OR_META = 6
const SHIFT = 8

/** Chromium acts on a key by its Windows code, on every system. */
const CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
}
const OTHER_NAMES: Record<string, string> = { esc: 'escape', return: 'enter', ' ': 'space' }
const TEXTS: Record<string, string> = { Enter: '\r', Space: ' ' }
/** On macOS these belong to the menu, which a page off the screen lacks. */
const COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', c: 'copy', x: 'cut' }

export interface Key {
  /** The parameters of `Input.dispatchKeyEvent`. */
  event: {
    key: string
    code: string
    modifiers: number
    windowsVirtualKeyCode: number
    text?: string
    commands: string[]
  }
  usesClipboard: boolean
}

/** Reads `Enter`, `a` or `Control+Shift+ArrowLeft`. Undefined for what is no key. */
export function parseKey(written: string): Key | undefined {
  const parts = written.split(/\+(?!$)/)
  const last = parts.pop() ?? ''
  if (!parts.every((part) => Object.hasOwn(MODIFIERS, part.toLowerCase()))) return undefined
  const modifiers = parts.reduce((all, part) => all | MODIFIERS[part.toLowerCase()]!, 0)
  const lower = last.toLowerCase()
  const spellings = [lower, `arrow${lower}`, OTHER_NAMES[lower]]
  const name = Object.keys(CODES).find((known) => spellings.includes(known.toLowerCase()))
  if (!name && Array.from(last).length !== 1) return undefined
  const upper = /^[a-z\d]$/.test(lower) ? last.toUpperCase() : ''
  const isShortcut = (modifiers & CONTROL_OR_META) !== 0
  const command = isShortcut ? COMMANDS[lower] : undefined
  return {
    event: {
      key: name === 'Space' ? ' ' : (name ?? last),
      code: name ?? (upper && (/\d/.test(upper) ? 'Digit' : 'Key') + upper),
      modifiers,
      windowsVirtualKeyCode: name ? CODES[name]! : upper.charCodeAt(0) || 0,
      text: isShortcut ? undefined : name ? TEXTS[name] : last,
      commands: command ? [command === 'undo' && modifiers & SHIFT ? 'redo' : command] : [],
    },
    usesClipboard:
      (isShortcut && /^[cvx]$/.test(lower)) || (name === 'Delete' && modifiers === SHIFT),
  }
}
