import { isCredential } from '../shell/credential-variables.ts'
import { loginEnvironment } from '../shell/login-environment.ts'
import { envSecrets } from './env-file.ts'
import type { KnownSecret } from './known.ts'

let last: { text: string; secrets: KnownSecret[] } | undefined

/** The credentials among the person's variables, which a command that was given one may print. */
export async function environmentSecrets(): Promise<KnownSecret[]> {
  const text = Object.entries(await loginEnvironment())
    .flatMap(([name, value = '']) => (isCredential(name, value) ? `${name}='${value}'` : []))
    .join('\n')
  if (last?.text !== text) last = { text, secrets: [...envSecrets(text)] }
  return last.secrets
}
