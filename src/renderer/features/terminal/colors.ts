import type { ITheme } from '@xterm/xterm'

/** xterm.js takes colours as values, so the theme's tokens are read for it. */
export function terminalColors(): ITheme {
  const style = getComputedStyle(document.documentElement)
  const token = (name: string) => style.getPropertyValue(`--${name}`)
  return {
    background: token('bg-inset'),
    foreground: token('text'),
    cursor: token('accent'),
    cursorAccent: token('bg-inset'),
    selectionBackground: token('accent-soft'),
    red: token('danger'),
    green: token('success'),
    yellow: token('warning'),
    blue: token('accent'),
  }
}
