import { createHash } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'

// The cache marker moves with every request, though the message stays the same.
const compact = (value) =>
  JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner))

/** Puts requests of any dialect into words, and remembers what it has shown. */
export class RequestPrinter {
  #shown = new Set()
  #imageFolder

  constructor(imageFolder) {
    this.#imageFolder = imageFolder
  }

  print(body, isWhole = false) {
    const tools = (body.tools ?? []).map((tool) => tool.function ?? tool)
    const parts = [
      ['system', this.#words(body.system ?? body.instructions)],
      ...tools.map(({ name, description, input_schema, parameters }) => [
        `tool ${name}`,
        `${description}\n${compact(input_schema ?? parameters)}`,
      ]),
    ].filter(([, words]) => words)
    const head = parts.filter((part) => this.#isNew(part.join()) || isWhole)

    // A message is known by all that came before it, so that a rewritten history shows again.
    const history = createHash('sha256')
    const messages = body.messages ?? body.input
    const rest = messages.flatMap((message, index) => {
      const part = [message.role ?? message.type, this.#message(message)]
      const isNew = this.#isNew(history.update(part.join()).copy().digest('hex'))
      const isNews = (isNew && message.role !== 'assistant') || index === messages.length - 1
      return isWhole || isNews ? [part] : []
    })
    return [...head, ...rest].map(([title, words]) => `[${title}]\n${words}`).join('\n')
  }

  #isNew(key) {
    return !this.#shown.has(key) && Boolean(this.#shown.add(key))
  }

  #message({ content, tool_calls = [] }) {
    const calls = tool_calls.map(({ function: call }) => `<call ${call.name}> ${call.arguments}`)
    return [this.#words(content), ...calls].filter(Boolean).join('\n')
  }

  #words(content) {
    if (!Array.isArray(content)) return content ?? ''
    return content.map((block) => this.#block(block)).join('\n')
  }

  #block(block) {
    switch (block.type) {
      case 'text':
        return block.text
      case 'tool_use':
        return `<call ${block.name}> ${compact(block.input)}`
      case 'tool_result':
        return `<${block.is_error ? 'error' : 'result'} ${block.tool_use_id}>\n${this.#words(block.content)}`
      case 'image':
        return this.#image(block.source.media_type, block.source.data)
      case 'image_url':
        return this.#image(...block.image_url.url.split(';base64,'))
      default:
        return compact(block)
    }
  }

  #image(mediaType, base64) {
    const name = createHash('sha256').update(base64).digest('hex').slice(0, 8)
    const path = join(this.#imageFolder, `${name}.${mediaType.split('/').at(-1)}`)
    writeFileSync(path, base64, 'base64')
    return `<image ${path}>`
  }
}
