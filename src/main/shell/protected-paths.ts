import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { realOrSame } from '../files/stat.ts'
import { LastReading } from '../files/stat-cache.ts'
import { foldersAbove, isWithin } from '../files/paths.ts'

/** One or more names on a line, separated by commas. */
const names = (list: string) => list.trim().split(/\s*[,\n]\s*/)

const KEYS = names('.ssh, .gnupg, .password-store, .pki, .netrc, _netrc, .Xauthority')

const CLOUDS = names(`
  .aws, .azure, .kube, .docker, .oci, .aliyun, .tccli, .volcengine, .s3cfg, .ossutilconfig
  .config/gcloud, .config/doctl, .config/rclone, .config/op, .config/sops
  .terraform.d/credentials.tfrc.json, .vault-token`)

const DEVELOPER_TOOLS = names(`
  .git-credentials, .config/git/credentials, .cache/git/credential
  .config/gh, .config/glab-cli, .config/hub, .config/github-copilot
  .npmrc, .pypirc, .gem/credentials, .cargo/credentials, .cargo/credentials.toml
  .pgpass, .my.cnf, .cache/huggingface/token
  .claude/.credentials.json, .claude.json, .codex/auth.json, .gemini/oauth_creds.json
  .local/share/opencode/auth.json, .bash_history, .zsh_history, .local/share/fish/fish_history`)

const LINUX_PROFILES = names(`
  .local/share/keyrings, .local/share/kwalletd, .mozilla, .thunderbird, .var/app
  .config/google-chrome, .config/chromium, .config/microsoft-edge, .config/mozilla
  .config/BraveSoftware, .config/vivaldi, .config/opera, snap/firefox, snap/chromium`)

const MAC_PROFILES = names(`
  Keychains, Cookies, Safari, Containers/com.apple.Safari
  Application Support/Google/Chrome, Application Support/Chromium, Application Support/Firefox
  Application Support/Microsoft Edge, Application Support/BraveSoftware, Application Support/Arc
`).map((name) => `Library/${name}`)

const WINDOWS_PROFILES = names(`
  Local/Google/Chrome, Local/Microsoft/Edge, Local/BraveSoftware, Roaming/Mozilla
  Local/Microsoft/Credentials, Roaming/Microsoft/Credentials, Roaming/Microsoft/Protect
  Roaming/gcloud, Roaming/GitHub CLI
`).map((name) => `AppData/${name}`)

const PROFILES: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: MAC_PROFILES,
  win32: WINDOWS_PROFILES,
}

const IN_HOME = [
  ...KEYS,
  ...CLOUDS,
  ...DEVELOPER_TOOLS,
  ...(PROFILES[process.platform] ?? LINUX_PROFILES),
]

/** Variables that move a credential store away from its usual place. */
const RELOCATIONS = names(`
  GNUPGHOME, PASSWORD_STORE_DIR, XAUTHORITY, DOCKER_CONFIG, GH_CONFIG_DIR, KUBECONFIG
  AWS_SHARED_CREDENTIALS_FILE, GOOGLE_APPLICATION_CREDENTIALS`)

/** Where credentials are kept, the app's own data included. Some may be links, or not exist. */
export function credentialPaths(dataDir: string): string[] {
  const home = realOrSame(homedir())
  return [
    dataDir,
    ...IN_HOME.map((name) => join(home, name)),
    ...RELOCATIONS.map((name) => process.env[name] ?? '').filter((path) => isAbsolute(path)),
    ...(process.platform === 'linux' ? ['/etc/shadow', '/etc/gshadow', '/etc/ssl/private'] : []),
  ]
}

/** A browser does not start unless it can write its profile, even with nothing in it. */
export const browserProfiles = (): string[] =>
  ['.pki', ...LINUX_PROFILES].map((name) => realOrSame(join(homedir(), name)))

interface Store {
  path: string
  folded: string
}

const fold = (path: string): string => path.normalize().toLowerCase()

const lastStores = new LastReading<Store[]>()

/** Every call's verdict needs these, so they are resolved again only once one has changed. */
const resolvedStores = (dataDir: string): Store[] =>
  lastStores.get([dataDir, homedir(), RELOCATIONS.map((name) => process.env[name])], (disk) => {
    disk.resolve(homedir())
    return credentialPaths(dataDir).map((named) => {
      const real = disk.resolve(named)
      // A store stays the same file when a folder above it is moved, and a link takes its place.
      for (const folder of real ? [named, real].flatMap(foldersAbove) : []) disk.stat(folder)
      const path = resolve(real ?? named)
      return { path, folded: fold(path) }
    })
  })

export const realStores = (dataDir: string): string[] =>
  resolvedStores(dataDir).map(({ path }) => path)

/** The real paths of the credential stores that lie in a folder. */
export const credentialsWithin = (folder: string, dataDir: string): string[] =>
  realStores(dataDir).filter((path) => isWithin(folder, path))

/** Resolves the stores once, and returns a test of whether a real path lies in one. */
export function credentialTest(dataDir: string): (realPath: string) => boolean {
  const stores = resolvedStores(dataDir)
  return (realPath) => {
    // A command may name thousands of paths, so a cheap prefix test comes before the exact one.
    const asked = fold(resolve(realPath))
    return stores.some(({ path, folded }) => asked.startsWith(folded) && isWithin(path, realPath))
  }
}
