import { z } from 'zod'
import { wordsIn } from './config.ts'
import type { ListedPrompt } from './listing.ts'
import { contentPart, textOf } from './output.ts'
import type { Ask } from './tool.ts'

const promptResult = z.object({ messages: z.array(z.object({ content: contentPart })) })

export const commandFor = (server: string, prompt: ListedPrompt): string =>
  `mcp__${server}__${prompt.name}`.replaceAll(/\s+/g, '_')

export const usageOf = (prompt: ListedPrompt): string =>
  prompt.arguments.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' ')

/** The words fill the arguments in their order, and the last argument takes all that are left. */
export function askForPrompt(prompt: ListedPrompt, typed: string): Ask<string> {
  const words = wordsIn(typed)
  const given = prompt.arguments.flatMap(({ name, required }, index, { length }) => {
    const value = index === length - 1 ? words.slice(index).join(' ') : words[index]
    if (!value && required) throw new Error(`It takes ${usageOf(prompt)}.`)
    return value ? [[name, value]] : []
  })
  return async (client, limits) => {
    const params = { name: prompt.name, arguments: Object.fromEntries(given) }
    const { messages } = await client.request(
      { method: 'prompts/get', params },
      promptResult,
      limits,
    )
    return messages.map(({ content }) => textOf(content)).join('\n\n')
  }
}
