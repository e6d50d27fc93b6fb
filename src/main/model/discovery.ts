import { z } from 'zod'
import { effort } from '../../shared/models.ts'
import type { ModelFacts } from '../../shared/providers.ts'
import { type Client, readText } from './client.ts'
import { modelsUrl } from './endpoint.ts'
import { Failure, failureOf, failureOfText } from './failure.ts'
import { parseObject } from './json.ts'

const LIST_TIMEOUT_MS = 15_000

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined)
const tokens = maybe(z.int().positive())
const support = maybe(z.object({ supported: z.boolean() }))
const perMillion = z
  .string()
  .transform((perToken) => Number((Number(perToken) * 1e6).toPrecision(6)))
  .pipe(z.number().nonnegative())

/** Anthropic, OpenRouter, Groq, Mistral and vLLM each tell more than the id, in fields of their own. */
const listedModel = z.object({
  // Gemini lists `models/NAME`.
  id: z
    .string()
    .min(1)
    .transform((id) => id.replace(/^models\/(?=gem(ini|ma))/, '')),
  max_input_tokens: tokens,
  context_length: tokens,
  context_window: tokens,
  max_context_length: tokens,
  max_model_len: tokens,
  max_tokens: tokens,
  capabilities: maybe(z.object({ image_input: support, effort: z.record(z.string(), support) })),
  architecture: maybe(z.object({ input_modalities: z.array(z.string()) })),
  pricing: maybe(
    z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: maybe(perMillion),
      input_cache_write: maybe(perMillion),
    }),
  ),
})
// Ollama's list is null until a model has been pulled.
const listing = z.object({ data: z.array(listedModel).nullable() })

function factsOf(model: z.infer<typeof listedModel>): ModelFacts {
  const { capabilities, architecture, pricing } = model
  return {
    id: model.id,
    contextWindow:
      model.max_input_tokens ??
      model.context_length ??
      model.context_window ??
      model.max_context_length ??
      model.max_model_len,
    maxOutput: model.max_tokens,
    takesImages:
      capabilities?.image_input?.supported ?? architecture?.input_modalities.includes('image'),
    efforts:
      capabilities && effort.options.filter((level) => capabilities.effort[level]?.supported),
    price: pricing && {
      input: pricing.prompt,
      output: pricing.completion,
      cacheRead: pricing.input_cache_read,
      cacheWrite: pricing.input_cache_write,
    },
  }
}

export async function listModels(client: Client): Promise<ModelFacts[]> {
  const { endpoint } = client
  const signal = AbortSignal.timeout(LIST_TIMEOUT_MS)
  try {
    const text = await readText(await client.send(modelsUrl(endpoint), signal))
    const listed = listing.safeParse(parseObject(text))
    if (!listed.success) throw failureOfText(text, endpoint)
    return [...new Map(listed.data.data?.map((model) => [model.id, factsOf(model)])).values()]
  } catch (error) {
    if (signal.aborted) throw new Failure('stalled', { seconds: LIST_TIMEOUT_MS / 1000 })
    throw failureOf(error, endpoint)
  }
}
