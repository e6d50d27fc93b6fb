import { z } from 'zod'
import type { Described, ExtensionsView } from '../extensions.ts'
import { takes } from './channel.ts'

const folder = z.string()
const name = z.string().trim().min(1)

export const extensionsRequests = {
  'extensions:view': takes(z.strictObject({ folder })).returns<ExtensionsView>(),
  'extensions:skills': takes(z.strictObject({ folder })).returns<Described[]>(),
  /** `target` is an address or a command line; `settings` its headers or variables, one on a line. */
  'servers:add': takes(
    z.strictObject({ folder, name, target: name, settings: z.string(), isSandboxed: z.boolean() }),
  ).returns(),
  'servers:remove': takes(z.strictObject({ folder, name })).returns(),
  /** Gives the page to open in the person's browser. Plain text applies only where there is no keyring. */
  'servers:sign-in': takes(
    z.strictObject({ folder, name, allowsPlainText: z.boolean() }),
  ).returns<string>(),
  'servers:sign-out': takes(z.strictObject({ folder, name })).returns(),
  /** Starts an approved server anew. For one that was denied, the next message asks again. */
  'servers:restart': takes(z.strictObject({ folder, name })).returns(),
}

export interface ExtensionsEvents {
  'servers:changed': { folder: string }
}
