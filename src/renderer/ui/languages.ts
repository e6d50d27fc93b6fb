/** The languages that are highlighted, each with its other names and file extensions. */
const ALIASES = {
  astro: [],
  bat: ['cmd', 'batch'],
  c: ['h'],
  clojure: ['clj'],
  cmake: [],
  cpp: ['c++', 'cc', 'cxx', 'hpp', 'hh', 'cu'],
  csharp: ['cs', 'c#'],
  css: [],
  dart: [],
  diff: ['patch'],
  docker: ['dockerfile'],
  elixir: ['ex', 'exs'],
  go: ['golang'],
  graphql: ['gql'],
  groovy: ['gradle'],
  haskell: ['hs'],
  hcl: ['tf', 'terraform'],
  html: ['htm'],
  ini: ['cfg', 'conf', 'properties', 'env'],
  java: [],
  javascript: ['js', 'mjs', 'cjs'],
  json: ['jsonl'],
  jsonc: ['json5'],
  jsx: [],
  kotlin: ['kt', 'kts'],
  latex: ['tex'],
  less: [],
  lua: [],
  make: ['makefile', 'mk'],
  markdown: ['md', 'mdx'],
  nginx: [],
  'objective-c': ['objc'],
  perl: ['pl'],
  php: [],
  powershell: ['ps1', 'pwsh'],
  proto: ['protobuf'],
  python: ['py', 'pyi'],
  r: [],
  ruby: ['rb'],
  rust: ['rs'],
  scala: [],
  scss: [],
  shellscript: ['sh', 'bash', 'zsh', 'shell'],
  sql: [],
  svelte: [],
  swift: [],
  toml: [],
  tsx: [],
  typescript: ['ts', 'mts', 'cts'],
  vue: [],
  xml: ['svg', 'plist', 'csproj'],
  yaml: ['yml'],
  zig: [],
}

export type Language = keyof typeof ALIASES

const byName = new Map(
  Object.entries(ALIASES).flatMap(([language, aliases]) =>
    [language, ...aliases].map((name) => [name, language as Language] as const),
  ),
)

/** The language of a code fence's label, of a file extension or of a path. */
export const languageOf = (nameOrPath: string): Language | undefined =>
  byName.get(
    nameOrPath
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? '',
  )
