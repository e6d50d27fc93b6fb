// Whether a program's words make it a test, a lint or a build.
import type { CheckKind } from '../../../shared/checks.ts'
import { programName } from './options.ts'
import { literal, textsOf, type Word } from './words.ts'

const TOOLS: Record<CheckKind, RegExp> = {
  test: /^(py\.?test|unittest|vitest|jest|mocha|ava|tap|tape|uvu|jasmine|karma|c8|nyc|tox|nox|rspec|phpunit|pest|ctest|bats|gotestsum|invoke-pester)$/,
  lint: /^(eslint|oxlint|stylelint|standard|xo|mypy|pyright|flake8|pylint|rubocop|golangci-lint|staticcheck|shellcheck|phpstan|swiftlint|ktlint|svelte-check)$/,
  build:
    /^(tsc|vue-tsc|tsup|webpack|rollup|esbuild|javac|rustc|gcc|g\+\+|cc|clang(\+\+)?|msbuild)$/,
}
/** What the name of a script, target or subcommand says. */
const TASKS: Record<CheckKind, RegExp> = {
  test: /(^|[:_./-])(t|tests?|spec|e2e|nextest|verify|coverage)($|[:_.-])/,
  lint: /(^|[:_./-])(lint|clippy|vet|check|typecheck|types|tsc|analyze)($|[:_.-])/,
  build: /(^|[:_./-])(build|compile|package|assemble)($|[:_.-])/,
}
const TAKES_TASK =
  /^(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|zig|mix|dart|flutter|composer|turbo|nx|bazel|meson|vite|next|nuxt|astro|ng|playwright|cypress|ruff|biome|rails|hatch|manage\.py)$/
const TAKES_TARGETS = /^(g?make|ninja|just|task|rake|mvnw?|gradlew?|sbt|xcodebuild)$/
/** These run the program that they are given. */
const LAUNCHES =
  /^(npx|bunx|uvx|uv|poetry|pdm|pipenv|hatch|bundle|coverage|npm|pnpm|yarn|bun|cross-env|xvfb-run|python[\d.]*|py|node|tsx|ruby|php|(ba|z)?sh)$/
const LINK = /^(run|run-script|exec|x|\+\w+|\w+=.*)$/
const TAKES_VALUE =
  /^(-[CFfjpWX]|--(filter|prefix|dir|cwd|workspace|project|with|extra|group|python|import|require|loader)|workspace)$/
const FORMATTERS = /^(prettier|oxfmt|black|isort|rustfmt|ruff|cargo|deno)$/
const CHECKS_NOTHING =
  /^(-h|--(help|version|init|watch|list|listTests|collect-only|co|dry-run|no-run|showConfig))$/
const SCRIPT_FILE = /\.(sh|py|[cm]?[jt]s|rb|php|ps1)$/

const kindIn = (patterns: Record<CheckKind, RegExp>, name: string): CheckKind | undefined =>
  (['test', 'lint', 'build'] as const).find((kind) => patterns[kind].test(name))

function kindOf([program = '', ...args]: string[]): CheckKind | undefined {
  const name = programName(literal(program)).replace(/\.(cmd|bat)$/, '')
  const isOperand = (text: string, at: number) =>
    !text.startsWith('-') &&
    !LINK.test(text) &&
    !TAKES_VALUE.test(text) &&
    !TAKES_VALUE.test(args[at - 1] ?? '')
  const first = args.findIndex(isOperand)
  const task = args[first] ?? ''

  if (name.endsWith('tsc') && args.includes('--noEmit')) return 'lint'
  if (FORMATTERS.test(name) && args.includes('--check')) return 'lint'
  if (/^(cargo|go|dotnet|swift)$/.test(name) && args[0] === 'run') return undefined
  if (name === 'cmake') return args.includes('--build') ? 'build' : undefined
  if (/^(node|tsx)$/.test(name) && args.includes('--test')) return 'test'
  if (TAKES_TARGETS.test(name)) {
    const targets = args.filter(isOperand).filter((text) => !/^\d+$/.test(text))
    if (targets.length === 0) return /make|ninja/.test(name) ? 'build' : undefined
    return targets.map((target) => kindIn(TASKS, target)).findLast(Boolean)
  }
  const own = kindIn(TOOLS, name) ?? (TAKES_TASK.test(name) ? kindIn(TASKS, task) : undefined)
  if (own) return own
  if (LAUNCHES.test(name)) {
    const isInline = /^-\w*[cep]$/.test(args[first - 1] ?? '')
    return first < 0 || isInline ? undefined : kindOf(args.slice(first))
  }
  if (!SCRIPT_FILE.test(name) && !/[\\/]/.test(program)) return undefined
  // A script of the project's own: `./run-tests.sh`, `test/parse.js`, `scripts/lint`.
  if (program.startsWith('/') && !SCRIPT_FILE.test(name)) return undefined
  return /^(\.\/)?tests?\//.test(program) ? 'test' : kindIn(TASKS, name)
}

export function checkKindOf(words: Word[]): CheckKind | undefined {
  const texts = textsOf(words)
  return texts.some((text) => CHECKS_NOTHING.test(text)) ? undefined : kindOf(texts)
}
