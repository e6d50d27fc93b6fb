import { type RefObject, useEffect, useEffectEvent, useState } from 'react'
import { isComposing } from '../../ui/keys.ts'

/** Keys that were already on their way when the prompt appeared land within this time. */
const REACTION_MS = 600
/** A pause this long ends a run of typing. */
const QUIET_MS = 850

/** Y and N answer only if no letter follows within this time, since "you" and "no" begin with them. */
const WORD_MS = 300

const COMPOSER = 'textarea[data-composer]'
/** Where letters have a meaning of their own. */
const OWN_KEYS =
  'input:not([type=checkbox], [type=radio]), textarea, select, [role=dialog], [role=menu], [role=listbox], [role=tree]'
/** Where a Y may be the answer to another question, so a new prompt leaves the focus there. */
const KEEPS_FOCUS = '.terminal-screen, .review textarea, [role=dialog], [role=menu], [role=listbox]'

interface Actions {
  onApprove(): void
  onDeny(): void
}

const matches = (target: EventTarget | null, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null

const findComposer = (): HTMLTextAreaElement | null => document.querySelector(COMPOSER)

/** The field in which an input method last began a word. That may be before a prompt appears. */
let composingIn: EventTarget | null = null
document.addEventListener('compositionstart', ({ target }) => (composingIn = target), true)
document.addEventListener('compositionend', () => (composingIn = null), true)

function swallow(event: Event): void {
  event.preventDefault()
  event.stopPropagation()
}

/** Sends what is being typed to a draft that is under way, or else to the reason for denying. */
function typeOn(dialog: HTMLElement | null, typed: string): void {
  const composer = findComposer()
  const reason = dialog?.querySelector<HTMLInputElement>('[data-reason]')
  const field = reason && (reason.value || !composer?.value) ? reason : composer
  // The character of the present key follows the focus.
  field?.focus()
  if (!field || !typed) return
  field.setRangeText(typed, field.selectionStart ?? 0, field.selectionEnd ?? 0, 'end')
  field.dispatchEvent(new Event('input', { bubbles: true }))
}

/** A key held down after it has answered must neither answer again nor type. */
function swallowUntilReleased({ code }: KeyboardEvent): void {
  const held = new AbortController()
  const options = { capture: true, signal: held.signal }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!event.repeat) held.abort()
    else if (event.code === code) swallow(event)
  }
  window.addEventListener('keydown', onKeyDown, options)
}

/**
 * Makes Y, N and Escape answer, but only after a quiet moment. Until then, and again as soon as the
 * person types anything else, the keyboard belongs to a text field. Returns whether they answer now.
 */
export function useAnswerKeys(dialog: RefObject<HTMLElement | null>, actions: Actions): boolean {
  const [isShownArmed, showArmed] = useState(false)
  const approve = useEffectEvent(() => actions.onApprove())
  const deny = useEffectEvent(() => actions.onDeny())

  useEffect(() => {
    const element = dialog.current
    const listening = new AbortController()
    let isArmed = false
    let isNew = true
    let takenFrom: HTMLElement | null = null
    let timer = 0
    /** A Y or N that may yet turn out to begin a word. */
    let held: { key: string; timer: number } | undefined

    function release(): string {
      const key = held?.key ?? ''
      clearTimeout(held?.timer)
      held = undefined
      return key
    }

    function disarm(): void {
      clearTimeout(timer)
      showArmed((isArmed = false))
    }

    function arm(): void {
      if (composingIn && composingIn === document.activeElement) return
      showArmed((isArmed = true))
      const focused = document.activeElement as HTMLElement | null
      // Whoever goes to another field with the prompt in sight means to type there.
      const stays = matches(focused, isNew ? KEEPS_FOCUS : OWN_KEYS) && !matches(focused, COMPOSER)
      isNew = false
      if (stays || element?.contains(focused)) return
      takenFrom = matches(focused, OWN_KEYS) ? focused : null
      // Away from a text field, an input method lets Y and N through.
      element?.focus()
    }

    function armAfter(delay: number): void {
      disarm()
      timer = window.setTimeout(arm, delay)
    }

    function onKeyDown(event: KeyboardEvent): void {
      const { target, key } = event
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey
      if (matches(target, COMPOSER)) {
        // The draft waits for the answer.
        if (key === 'Enter' && !event.shiftKey && !isComposing(event)) swallow(event)
        return armAfter(QUIET_MS)
      }
      const isBehindDialog = matches(element, '[inert], [aria-hidden=true]')
      if (hasModifier || isBehindDialog || isComposing(event)) return
      const isInside = target instanceof Node && element?.contains(target)
      if (matches(target, OWN_KEYS) && !(isInside && key === 'Escape')) {
        if (isNew && !isInside) armAfter(QUIET_MS)
        return
      }

      const action = { y: approve, n: deny, escape: deny }[key.toLowerCase()]
      if (held && key === 'Backspace') release()
      else if (action && isArmed && !event.repeat && (!held || key === 'Escape')) {
        swallow(event)
        swallowUntilReleased(event)
        release()
        if (key === 'Escape') action()
        else held = { key, timer: window.setTimeout(() => (release(), action()), WORD_MS) }
      } else if (
        key.length === 1 &&
        !(held && event.repeat) &&
        (key !== ' ' || held || target === element || target === document.body)
      ) {
        typeOn(element, release())
        armAfter(QUIET_MS)
      }
    }

    function onComposition(event: CompositionEvent): void {
      if (!isArmed || matches(event.target, COMPOSER)) armAfter(QUIET_MS)
    }

    const options = { capture: true, signal: listening.signal }
    document.addEventListener('keydown', onKeyDown, options)
    document.addEventListener('compositionstart', onComposition, options)
    document.addEventListener('compositionend', onComposition, options)
    document.addEventListener(
      'input',
      (event) => {
        if (matches(event.target, COMPOSER)) armAfter(QUIET_MS)
      },
      options,
    )
    // Keys meant for the window that was in front before.
    window.addEventListener('focus', () => armAfter(REACTION_MS), { signal: listening.signal })
    armAfter(findComposer()?.value ? QUIET_MS : REACTION_MS)

    return () => {
      listening.abort()
      release()
      clearTimeout(timer)
      const next = takenFrom?.isConnected ? takenFrom : findComposer()
      if (document.activeElement === document.body) next?.focus()
    }
  }, [dialog])

  return isShownArmed
}
