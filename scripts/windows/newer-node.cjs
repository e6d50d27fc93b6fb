// conda-forge's Node for Windows is 22. These are the newer functions that the engine calls.

const hex = (/** @type {string} */ unit) => unit.charCodeAt(0).toString(16).padStart(4, '0')

if (!Object.hasOwn(RegExp, 'escape')) {
  RegExp.escape = (text) =>
    text.replaceAll(/^[a-z\d]|[^\w\u0080-\uffff]/gi, (unit) => `\\u${hex(unit)}`)
}
if (!Object.hasOwn(Promise, 'try')) {
  Object.assign(Promise, { try: async (/** @type {() => unknown} */ work) => await work() })
}
