import { type KeyboardEvent, useId, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { useCommand } from '../../state/commands.ts'
import { changeDraft } from '../../state/composer.ts'
import { peekConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { isComposing } from '../../ui/keys.ts'
import { attach } from './attachments.ts'
import { slashCommandIn } from './slash-commands.ts'
import { type Suggestion, useSuggestions, wordBeing } from './use-suggestions.ts'

interface Props {
  conversationId: string
  text: string
  placeholder: string
  onSend: () => void
}

function keepInView(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}

/** A spreadsheet copies its text with a picture of it. Copied files bring only their names or address. */
function meansFiles(pasted: DataTransfer): boolean {
  const text = pasted.getData('text/plain').trim()
  const files = [...pasted.files]
  const onlyNames =
    !text || /^(https?|file):\S+$/.test(text) || files.some(({ name }) => text.includes(name))
  return files.length > 0 && onlyNames
}

export function MessageField({ conversationId, text, placeholder, onSend }: Props) {
  const { t } = useTranslation('chat')
  const listId = useId()
  const field = useRef<HTMLTextAreaElement>(null)
  /** How far back the up arrow has gone, and what it put in the field. */
  const [recalled, setRecalled] = useState({ depth: 0, text: '' })
  const [caret, setCaret] = useState(0)
  // A recalled message leaves the arrows to the history.
  const word = text === recalled.text ? undefined : wordBeing(text.slice(0, caret))
  const suggestions = useSuggestions(word, useDesktop((state) => state.folder) ?? '')
  const isSuggesting = suggestions.items.length > 0
  useCommand('focus-composer', () => field.current?.focus())

  function replaceText(next: string, nextCaret = next.length) {
    flushSync(() => changeDraft(conversationId, () => ({ text: next })))
    field.current?.setSelectionRange(nextCaret, nextCaret)
    setCaret(nextCaret)
  }

  function complete(suggestion: Suggestion, isSent: boolean) {
    const head = `${text.slice(0, caret - (word?.length ?? 0))}${suggestion.text} `
    const next = head + text.slice(caret)
    replaceText(next, head.length)
    if (isSent && slashCommandIn(next)) onSend()
  }

  /** Only an empty field, or one that holds a recalled message unchanged, is replaced. */
  function recall(by: number): boolean {
    const from = text === '' ? 0 : text === recalled.text ? recalled.depth : NaN
    const sent =
      peekConversation(conversationId)?.entries.filter((entry) => entry.type === 'user') ?? []
    const depth = from + by
    const isAtEdge = !(by > 0 ? text.slice(0, caret) : text.slice(caret)).includes('\n')
    if (!(isAtEdge && depth >= 0 && depth <= sent.length)) return false
    const earlier = sent[sent.length - depth]?.text ?? ''
    setRecalled({ depth, text: earlier })
    replaceText(earlier)
    return true
  }

  /** Returns whether the key was used. */
  function answerKey({ key, shiftKey }: KeyboardEvent): boolean {
    const step = key === 'ArrowUp' ? -1 : key === 'ArrowDown' ? 1 : 0
    if (shiftKey) return false
    if (suggestions.current && key === 'Enter') complete(suggestions.current, true)
    else if (suggestions.best && key === 'Tab') complete(suggestions.best, false)
    else if (key === 'Enter') onSend()
    else if (isSuggesting && key === 'Escape') suggestions.dismiss()
    else if (isSuggesting && step) suggestions.move(step)
    else return step !== 0 && recall(-step)
    return true
  }

  return (
    <>
      {isSuggesting && (
        <div
          id={listId}
          role="listbox"
          tabIndex={0}
          aria-label={t('composer.suggestions')}
          className="popover options composer-suggestions"
        >
          {suggestions.items.map((item, index) => (
            <div
              key={index}
              id={`${listId}-${index}`}
              ref={index === suggestions.selected ? keepInView : undefined}
              role="option"
              className="option"
              aria-selected={index === suggestions.selected}
              data-focused={index === suggestions.selected || undefined}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => complete(item, true)}
            >
              <code className="truncate">{item.text}</code>
              <span className="truncate">{item.description}</span>
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        data-composer
        autoFocus
        rows={1}
        aria-label={t('composer.label')}
        aria-autocomplete="list"
        aria-controls={isSuggesting ? listId : undefined}
        aria-activedescendant={
          isSuggesting && suggestions.selected >= 0
            ? `${listId}-${suggestions.selected}`
            : undefined
        }
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          changeDraft(conversationId, () => ({ text: target.value }))
          setCaret(target.selectionStart)
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onKeyDown={(event) => !isComposing(event) && answerKey(event) && event.preventDefault()}
        onPaste={(event) => {
          if (!meansFiles(event.clipboardData)) return
          event.preventDefault()
          void attach(conversationId, event.clipboardData.files)
        }}
      />
    </>
  )
}
