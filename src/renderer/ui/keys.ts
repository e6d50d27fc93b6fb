import type { KeyboardEvent as ReactKeyboardEvent } from 'react'

/** The key code that Chromium reports for a key that an input method has taken. */
const INPUT_METHOD_KEY = 229

/** Whether the key belongs to an input method, as the Enter that commits Pinyin does. */
export function isComposing(event: KeyboardEvent | ReactKeyboardEvent): boolean {
  const native = 'nativeEvent' in event ? event.nativeEvent : event
  return native.isComposing || native.keyCode === INPUT_METHOD_KEY
}
