import { useState } from 'react'
import { request } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { mentionOf } from '../../ui/file-references.ts'
import { useFetch } from '../../use-fetch.ts'
import { SLASH_COMMANDS, type SlashName } from './slash-commands.ts'

const MAX_SUGGESTIONS = 50

export interface Suggestion {
  /** Takes the place of the word that is being typed. */
  text: string
  description?: string
  /** It begins with what was typed, so Enter takes it unasked. */
  isLikely: boolean
}

/** `@types/node` is a package's whole name, even beside a file `types/node.ts`. */
function begins(path: string, typed: string): boolean {
  const [whole, start] = [path.toLowerCase(), typed.toLowerCase()]
  if (start.includes('/')) return whole.startsWith(start) && whole[start.length] !== '.'
  return whole.startsWith(start) || whole.startsWith(start, whole.lastIndexOf('/') + 1)
}

/** The `@file` or, at the very start, the `/command` that ends at the caret. */
export const wordBeing = (beforeCaret: string): string | undefined =>
  /^\/\S*$/.exec(beforeCaret)?.[0] ?? /(?<!\w)@[^\s@]*$/.exec(beforeCaret.slice(-300))?.[0]

async function suggestionsFor(word: string, folder: string): Promise<Suggestion[]> {
  if (word.startsWith('@')) {
    const paths = await request('files:find', { folder, query: word.slice(1) })
    return paths.map((path) => ({ text: mentionOf(path), isLikely: begins(path, word.slice(1)) }))
  }
  const names = Object.keys(SLASH_COMMANDS) as SlashName[]
  const commands = names.map((name) => ({ name, description: i18next.t(`chat:slash.${name}`) }))
  return [...commands, ...(await request('extensions:skills', { folder }))]
    .map(({ name, description }) => ({ text: `/${name}`, description, isLikely: true }))
    .filter(({ text }) => text.startsWith(word))
}

export function useSuggestions(word: string | undefined, folder: string) {
  // Typing goes on without suggestions if there are none to be had.
  const { value: found, isCurrent } = useFetch(word ? [word, folder] : null, async () => ({
    sign: word?.[0],
    items: (await suggestionsFor(word ?? '', folder)).slice(0, MAX_SUGGESTIONS),
  }))
  const [choice, setChoice] = useState({ found, index: 0 })
  const [dismissed, dismiss] = useState<string>()

  if (dismissed !== undefined && dismissed !== word) dismiss(undefined)

  const items = found && word !== dismissed && word?.[0] === found.sign ? found.items : []
  const isChosen = choice.found === found || items[0]?.isLikely
  /** -1 while Enter would send the text as it was typed. */
  const selected = choice.found === found ? choice.index : isChosen ? 0 : -1
  return {
    items,
    selected,
    /** Undefined while the list is still that of an earlier keystroke. */
    current: isCurrent ? items[selected] : undefined,
    best: isCurrent ? items[Math.max(selected, 0)] : undefined,
    move: (by: number) =>
      setChoice({ found, index: (Math.max(selected + by, -1) + items.length) % items.length }),
    dismiss: () => dismiss(word),
  }
}
