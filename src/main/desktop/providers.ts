import { safeStorage } from 'electron'
import type { Keyring } from '../model/keys.ts'
import { Providers } from '../model/providers.ts'

// Electron 45 deprecates these three for asynchronous ones, which Electron 41 lacks.
/* oxlint-disable typescript/no-deprecated */
export const keyring: Keyring = {
  // Without a keyring, Linux gets a password that is the same in every copy of Chromium.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  seal: (text) => safeStorage.encryptString(text),
  open: (sealed) => safeStorage.decryptString(sealed),
}
/* oxlint-enable typescript/no-deprecated */

export const createProviders = (dataDir: string, send: typeof fetch): Providers =>
  new Providers({ dataDir, env: process.env, keyring, fetch: send })
