import type { BrowserWindow } from 'electron'
import type { Emit } from '../../shared/api/contract.ts'
import type { Phrase } from '../../shared/phrase.ts'
import type { Desktop } from '../desktop/desktop.ts'
import type { Engine } from '../session/engine.ts'
import type { Providers } from '../model/providers.ts'

/** What the request handlers work with. */
export interface Services {
  dataDir: string
  engine: Engine
  providers: Providers
  desktop: Desktop
  emit: Emit
  window(): BrowserWindow
  translate(words: Phrase): string
  /** Asks where to save and writes there. False if the person cancels. */
  saveAs(suggestedName: string, content: string): Promise<boolean>
}
