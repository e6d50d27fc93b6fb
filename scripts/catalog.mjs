// Writes src/main/model/catalog.json from the provider data of @earendil-works/pi-ai (MIT).
// Usage: npm run catalog -- VERSION
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { npm, ON_STDERR, projectRoot, readJson, reportingFailure, run } from './setup/process.mjs'

const PACKAGE = '@earendil-works/pi-ai'
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max']

/** The data files of each preset. Makers come first: theirs are the figures for a relay. */
const FILES = {
  anthropic: ['anthropic'],
  openai: ['openai'],
  gemini: ['google'],
  xai: ['xai'],
  deepseek: ['deepseek'],
  kimi: ['moonshotai', 'kimi-coding'],
  minimax: ['minimax'],
  zai: ['zai'],
  qwen: ['qwen-token-plan'],
  mistral: ['mistral'],
  groq: ['groq'],
  openrouter: ['openrouter'],
}

/** OpenRouter has hundreds more, whose figures "List models" brings. */
const COMMON_AT_OPENROUTER = /^(anthropic\/claude|openai\/gpt-[6-9]|moonshotai\/)[^:]*$/

/**
 * @typedef {{ input: number, output: number, cacheRead: number, cacheWrite: number }} Cost
 * @typedef {object} Source
 * @property {string} id
 * @property {string} type
 * @property {string} api
 * @property {string} provider
 * @property {boolean} reasoning
 * @property {string[]} input
 * @property {number} contextWindow
 * @property {number} maxTokens
 * @property {Cost & { tiers?: (Cost & { inputTokensAbove: number })[] }} cost
 * @property {Record<string, string | null>} [thinkingLevelMap]
 * @property {{ forceAdaptiveThinking?: boolean, supportsReasoningEffort?: boolean }} [compat]
 */

/** @param {Source} model */
function effortsOf({ api, reasoning, compat, thinkingLevelMap: levels }) {
  const takesEffort =
    api === 'anthropic-messages'
      ? compat?.forceAdaptiveThinking
      : compat?.supportsReasoningEffort !== false
  if (!reasoning || !takesEffort) return []
  // Null rules a level out. The two highest exist only where they are named.
  return EFFORTS.filter((level, index) => (index < 3 ? levels?.[level] !== null : levels?.[level]))
}

/**
 * The data has zero where it knows no price.
 * @param {Cost} cost
 */
const priceOf = ({ input, output, cacheRead, cacheWrite }) =>
  input > 0
    ? { input, output, cacheRead: cacheRead || undefined, cacheWrite: cacheWrite || undefined }
    : undefined

/** @param {Source} model */
const factsOf = (model) => ({
  id: model.id,
  contextWindow: model.contextWindow,
  maxOutput: model.maxTokens,
  takesImages: model.input.includes('image'),
  efforts: effortsOf(model),
  price: priceOf(model.cost),
  longPrices: model.cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...priceOf(tier) })),
})

/** @param {string} path */
function modelsIn(path) {
  /** @type {Record<string, Record<string, Source>>} */
  const byApi = readJson(path)
  return Object.values(byApi)
    .flatMap((models) => Object.values(models))
    .filter(({ type }) => type === 'chat')
    .filter(({ provider, id }) => provider !== 'openrouter' || COMMON_AT_OPENROUTER.test(id))
}

/** @param {string} folder The unpacked package. */
function catalogIn(folder) {
  const lists = Object.entries(FILES).map(([preset, names]) => {
    const lines = names
      .flatMap((name) => modelsIn(join(folder, 'dist/providers/data', `${name}.json`)))
      .map((model) => JSON.stringify(factsOf(model)))
    // One model on a line keeps the next update's diff readable.
    return `"${preset}": [\n${lines.join(',\n')}\n]`
  })
  const source = `${PACKAGE}@${readJson(join(folder, 'package.json')).version}`
  return `{"source": "${source}", "models": {\n${lists.join(',\n')}\n}}\n`
}

await reportingFailure(() => {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-catalog-'))
  try {
    npm(['pack', '--silent', `${PACKAGE}@${process.argv[2] ?? 'latest'}`], { ...ON_STDERR, cwd })
    run(['tar', '-xzf', ...readdirSync(cwd)], { cwd })
    writeFileSync(join(projectRoot, 'src/main/model/catalog.json'), catalogIn(join(cwd, 'package')))
  } finally {
    rmSync(cwd, { recursive: true })
  }
})
