import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, resolve } from 'node:path'
import type { CommandEffect } from '../../shared/effects.ts'
import { isWithin } from '../files/paths.ts'
import { Queue } from '../files/queue.ts'
import { stampOf } from '../files/stamp.ts'
import { orUndefined } from '../files/stat.ts'
import { decodeText } from '../files/text/text.ts'
import { fromGitBash } from '../files/windows-spellings.ts'
import type { Folder } from '../folder/folder.ts'
import { repositoryOf } from '../folder/git.ts'
import { isCredentialFile, isEnvFile, mayHoldSecrets } from '../folder/kinds.ts'
import { credentialSecrets } from './credential-files.ts'
import { envSecrets } from './env-file.ts'
import { GitVersions } from './git-versions.ts'
import type { KnownSecret } from './known.ts'
import { privateKeyLines } from './private-keys.ts'
import { fileNameOf } from './shown-files.ts'

const MAX_FILE_BYTES = 1024 * 1024
const COMMAND_WORD = /[^\s'"`<>|&;()=,]+/g
const QUOTED = /(['"])(.{1,4096}?)\1/g
const DIRECTORY_CHANGE =
  /(?:\b(?:cd|pushd|sl|chdir|(?:set|push)-location)(?:\s+-\w+:?\s*|\s+)| -C\s+)(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))/gi
/** How programs spell their variables, which a search for them repeats. */
const IN_CODE = /\b(process|meta|Deno|Bun)\\?\.env/
/** These reach files of a name in other places than the one that the name leads to. */
const LOOKS_ELSEWHERE =
  /\b(find|fd|xargs|docker|podman|kubectl|ssh|tar|unzip)\b|--include|--glob|\b(gci|get-childitem|ls|dir)\b[^|;&\n]* -(r|dep)/i

/** The text of a small regular file. One that passes for binary still shows its ASCII when printed. */
export async function readSmallText(path: string, maxBytes: number): Promise<string> {
  const stats = orUndefined(() => statSync(path))
  const bytes = stats?.isFile() && stats.size <= maxBytes && orUndefined(() => readFileSync(path))
  if (!bytes) return ''
  return (await decodeText(bytes))?.text ?? bytes.toString().replace(/^[\0\ufffd]+|\0/g, '')
}

export function secretsIn(fileName: string, text: string): KnownSecret[] {
  const keyLines = privateKeyLines(text).filter(({ value }) => value.length >= 12)
  return [
    ...keyLines,
    ...(isEnvFile(fileName) ? envSecrets(text) : []),
    ...(isCredentialFile(fileName) ? credentialSecrets(fileName, text) : []),
  ]
}

/** The secrets in .env and key files: those of the folders in use, and any other that was named. */
export class SecretFiles {
  readonly #folder: Pick<Folder, 'root' | 'inventory'>
  readonly #added: () => Pick<Folder, 'inventory'>[]
  readonly #reads = new Queue()
  readonly #named = new Set<string>()
  readonly #files = new Map<string, { stamp: string; secrets: KnownSecret[] }>()
  readonly #repositories = new Map<string, GitVersions>()

  constructor(
    folder: Pick<Folder, 'root' | 'inventory'>,
    added: () => Pick<Folder, 'inventory'>[],
  ) {
    this.#folder = folder
    this.#added = added
  }

  /** Counts the file, if it is of this kind, wherever it lies. True if it can be read. */
  note(path: string, cwd = this.#folder.root): boolean {
    const absolute = mayHoldSecrets(basename(path)) && this.#resolve(path, cwd)
    const stats = absolute && orUndefined(() => statSync(absolute, { throwIfNoEntry: false }))
    if (!stats || !stats.isFile() || stats.size > MAX_FILE_BYTES) return false
    this.#named.add(absolute)
    return true
  }

  /** Counts the files that a command names. `unknown` means a .env file that could not be read. */
  noteCommand(effect: CommandEffect): 'none' | 'known' | 'unknown' {
    const { command } = effect
    const quoted = Array.from(command.matchAll(QUOTED), ([, , word]) => word!)
    const directories = this.#directoriesOf(effect)
    const areRead = [...(command.match(COMMAND_WORD) ?? []), ...quoted].flatMap((word) => {
      const isRead = directories.filter((cwd) => this.note(word, cwd)).length > 0
      const name = fileNameOf(word).replace(/[*?{].*(?<!env)$/, '')
      return isEnvFile(name) && !IN_CODE.test(word) ? isRead : []
    })
    if (areRead.length === 0) return 'none'
    return areRead.includes(false) || LOOKS_ELSEWHERE.test(command) ? 'unknown' : 'known'
  }

  /** Counts the versions that git holds where the command ran. What git refuses us, a diff still names. */
  async noteVersions(effect: CommandEffect): Promise<void> {
    const found = this.#directoriesOf(effect).flatMap((cwd) => repositoryOf(cwd) ?? [])
    for (const repository of new Set(found)) {
      const versions = this.#repositories.get(repository) ?? new GitVersions(repository)
      this.#repositories.set(repository, versions)
      await versions.update().catch(() => {})
    }
  }

  /** As the files are now. */
  current(): Promise<KnownSecret[]> {
    return this.#reads.run(async () => {
      const folders = [this.#folder, ...this.#added()]
      const listed = await Promise.all(folders.map(({ inventory }) => inventory.secretFiles()))
      const paths = new Set([...listed.flat(), ...this.#named, ...this.#files.keys()])
      this.#named.clear()
      for (const path of paths) await this.#read(path)
      const sources = [...this.#files.values(), ...this.#repositories.values()]
      return sources.flatMap(({ secrets }) => [...secrets])
    })
  }

  #directoriesOf({ command, cwd }: CommandEffect): string[] {
    const named = Array.from(command.matchAll(DIRECTORY_CHANGE), ([, a, b, c]) => (a ?? b ?? c)!)
    return [cwd, ...named.flatMap((path) => this.#resolve(path, cwd) ?? [])]
  }

  #resolve(path: string, cwd: string): string | undefined {
    const absolute = resolve(
      cwd,
      fromGitBash(path).replace(/^(~|\$HOME|\$env:USERPROFILE)(?=[\\/]|$)/i, () => homedir()),
    )
    // On Windows, even a stat of such a path connects to the host that it names.
    return absolute.startsWith('\\\\') && !isWithin(this.#folder.root, absolute)
      ? undefined
      : absolute
  }

  async #read(path: string): Promise<void> {
    const stats = orUndefined(() => statSync(path, { throwIfNoEntry: false }))
    if (!stats) return void this.#files.delete(path)
    const stamp = stampOf(stats)
    if (stamp === this.#files.get(path)?.stamp) return
    const text = await readSmallText(path, MAX_FILE_BYTES)
    this.#files.set(path, { stamp, secrets: secretsIn(basename(path), text) })
  }
}
