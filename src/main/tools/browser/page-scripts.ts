// Code that runs inside the page. The page can tamper with it, so no guard rests on it.

/** Begins the console message by which a page's dialog is reported. */
export const DIALOG_MARK = 'countersign-dialog:'
const WATCH = `window[Symbol.for('countersign.watch')]`

/**
 * Runs before each document's own scripts. It notes changes and the short timers that an action
 * starts, so that a result waits for a debounced update and for nothing else. Dialogs would block
 * the page, so they are reported instead; a question is answered OK only when it comes again.
 * A flood of messages is thinned, and a select's list is drawn in the page, which has no pop-ups.
 */
export const AT_START = `(() => {
  const { setTimeout: later, clearTimeout: cancel } = window
  const report = console.debug.bind(console, '${DIALOG_MARK}')
  const now = performance.now.bind(performance)
  const pending = new Set()
  let changedAt = 0, depth = 0, asked
  const changed = () => { changedAt = now() }
  new MutationObserver(changed).observe(document, { subtree: true, childList: true, attributes: true, characterData: true })
  addEventListener('scroll', changed, true)
  window.setTimeout = (run, ms, ...rest) => {
    if (typeof run !== 'function') return later(run, ms, ...rest)
    const own = depth + 1
    const id = later(() => {
      depth = pending.delete(id) ? own : Infinity
      if (depth === own) changed()
      try { run.apply(window, rest) } finally { depth = 0 }
    }, ms)
    if (own <= 3 && !(ms > 1000)) pending.add(id)
    return id
  }
  window.clearTimeout = (id) => { pending.delete(id); cancel(id) }
  window.alert = (message = '') => report('alert', String(message))
  window.confirm = (message = '') => {
    const isAgain = asked === String(message)
    asked = isAgain ? undefined : String(message)
    report(isAgain ? 'confirmed' : 'confirm', asked)
    return isAgain
  }
  window.prompt = (message = '', usual = '') => (confirm(message) ? usual : null)
  window.print = () => {}
  for (const name of ['log', 'info', 'debug', 'warn', 'error', 'trace', 'table', 'dir']) {
    const write = console[name]
    let second = 0, messages = 0
    console[name] = (...values) => {
      if (second !== (second = Math.floor(now() / 1000))) messages = 0
      if (++messages <= 200) write(...values)
    }
  }
  const inPage = new CSSStyleSheet()
  inPage.replaceSync('select:is(:active, :focus-within), select:is(:active, :focus-within)::picker(select) { appearance: base-select !important }')
  addEventListener('mousedown', ({ target }) => {
    const sheets = document.adoptedStyleSheets
    if (target.localName !== 'select' || sheets.includes(inPage)) return
    sheets.push(inPage)
    target.getBoundingClientRect()
  }, true)
  delete window.RTCPeerConnection
  delete window.webkitRTCPeerConnection
  Object.defineProperty(window, Symbol.for('countersign.watch'), { value: {
    begin: () => pending.clear(),
    quiet: (quietMs, limitMs) => new Promise((done) => {
      const start = now()
      const look = () => {
        const isQuiet = pending.size === 0 && now() - Math.max(start, changedAt) >= quietMs
        if (isQuiet || now() - start > limitMs) done()
        else later(look, 8)
      }
      look()
    }),
  } })
})()`

export const BEGIN_ACTION = `${WATCH}?.begin()`
export const untilQuiet = (limitMs: number): string => `${WATCH}?.quiet(40, ${limitMs})`

export const textIfOver = (elements: number): string =>
  `document.querySelectorAll('*').length > ${elements} && document.body.innerText.slice(0, 2e6)`

export const UNTIL_STILL = `Promise.race([
  Promise.allSettled([document.fonts.ready, ...document.getAnimations()
    .filter((each) => each.effect?.getComputedTiming().endTime < 2000).map((each) => each.finished)]),
  new Promise((done) => setTimeout(done, 1500)),
]).then(() => {})`

const SELECTOR_OF = `(element) => {
  const steps = []
  for (let at = element; at && at.localName !== 'html' && steps.length < 5; at = at.parentElement) {
    if (at.id) { steps.unshift(at.localName + '#' + CSS.escape(at.id)); break }
    const step = at.localName + [...at.classList].slice(0, 2).map((name) => '.' + CSS.escape(name)).join('')
    const siblings = [...(at.parentElement?.children ?? [])]
    const isAlone = siblings.filter((other) => other.matches(step)).length < 2
    steps.unshift(isAlone ? step : step + ':nth-child(' + (siblings.indexOf(at) + 1) + ')')
  }
  return steps.join(' > ') || 'html'
}`

/** What a model without eyes cannot tell from an outline: the page is wider than its window. */
export const OVERFLOW = `(() => {
  const { scrollWidth, clientWidth } = document.documentElement
  if (scrollWidth <= clientWidth + 1) return ''
  const widest = [...document.querySelectorAll('body *')].slice(0, 5000)
    .find((each) => each.getBoundingClientRect().right + scrollX >= scrollWidth - 1)
  return 'Layout: the page is ' + scrollWidth + 'px wide in a window of ' + clientWidth + 'px' +
    (widest ? '; ' + (${SELECTOR_OF})(widest) + ' reaches furthest.' : '.')
})()`

/** The functions below are called on a node, which may be a piece of text. */
const onElement = (parameters: string, body: string): string =>
  `function (${parameters}) { const element = this.nodeType === 1 ? this : this.parentElement; ${body} }`

/** Scrolls to it, and says why a click would not reach it. */
export const OBSTACLE = onElement(
  '',
  `if (!element?.isConnected) return 'is no longer on the page'
  if (element.closest(':disabled')) return 'is disabled'
  element.scrollIntoViewIfNeeded()
  const range = new Range()
  range.selectNode(this)
  const box = [...(this === element ? element : range).getClientRects()].find((each) => each.width && each.height)
  if (!box) return 'takes no room on the page'
  const top = element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
  if (!top) return 'lies outside the window'
  const isOwn = [element, ...(element.labels ?? [])].some((each) => each.contains(top))
  return isOwn ? '' : 'is covered by ' + (${SELECTOR_OF})(top)`,
)

/** Gives 'typing' once the field's text is selected, 'done' if it took the value, or a problem. */
export const FILL = onElement(
  'text',
  `if (element.matches(':disabled') || element.readOnly) return 'cannot be changed'
  element.focus()
  const announce = () => {
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, { bubbles: true }))
    return 'done'
  }
  if (element.localName === 'select') {
    const options = [...element.options].filter((each) => !each.disabled)
    const option = options.find((each) => each.label === text) ?? options.find((each) => each.value === text)
    if (!option) return 'has no such option'
    option.selected = true
    return announce()
  }
  if (/^(date|time|datetime-local|month|week|color|range)$/.test(element.type)) {
    const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')
    const before = element.value
    set.call(element, text)
    if (element.value === text.toLowerCase() || element.value === text) return announce()
    set.call(element, before)
    return 'does not take that as a ' + element.type + ' (write dates as 2030-12-31)'
  }
  if (!element.matches(':read-write')) return 'is not a field that takes text'
  if (element.getRootNode().activeElement !== element) return 'does not take the focus'
  if (element.select) element.select()
  else element.ownerDocument.getSelection().selectAllChildren(element)
  return 'typing'`,
)

export const FOCUS = onElement(
  '',
  `element.focus()
  return element.getRootNode().activeElement === element ? '' : 'does not take the focus'`,
)

/** Scrolls what holds it, or with no direction to it. Gives the new position. */
export const SCROLL = onElement(
  'way',
  `const page = element.ownerDocument.scrollingElement
  const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(each).overflowY)
  let box = element
  while (box && !scrolls(box)) box = box.parentElement
  if (!box || box.localName === 'body' && page.scrollHeight > page.clientHeight) box = page
  const step = box.clientHeight * 0.8
  const [left, top] = { up: [0, -step], down: [0, step], top: [0, -1e9], bottom: [0, 1e9], left: [-step, 0], right: [step, 0] }[way] ?? []
  if (way) box.scrollBy({ left, top, behavior: 'instant' })
  else element.scrollIntoView({ block: 'center', behavior: 'instant' })
  return 'Scrolled to ' + Math.round(box.scrollTop) + ' of ' + (box.scrollHeight - box.clientHeight) + 'px.'`,
)

/** The page itself if it scrolls, or else what lies in its middle, as in an app with panels. */
export const SCROLLED_BY_DEFAULT = `document.scrollingElement.scrollHeight > innerHeight + 1
  ? document.documentElement
  : document.elementFromPoint(innerWidth / 2, innerHeight / 2) ?? document.documentElement`

/** All the text that a picture could show, some of which the outline leaves out. */
export const VISIBLE_TEXT = `[document.documentElement.innerText ?? document.documentElement.textContent,
  ...[...document.querySelectorAll('input:not([type=password], [type=hidden]), textarea')].map((each) => each.value)].join('\\n')`

export const elementAt = (x: number, y: number): string => `(() => {
  let element = document.elementFromPoint(${x}, ${y})
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(${x}, ${y})) && inner !== element; ) element = inner
  if (!element) return null
  const { x, y, width, height } = element.getBoundingClientRect()
  const text = (element.innerText ?? '').trim().replace(/\\s+/g, ' ')
  return {
    box: { x, y, width, height },
    selector: (${SELECTOR_OF})(element).slice(0, 500),
    text: text.length > 120 ? text.slice(0, 120).replace(/[!-~]*$/, '…') : text,
  }
})()`
