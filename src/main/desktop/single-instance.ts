import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { app } from 'electron'
import { UserError } from '../../shared/phrase.ts'
import { type LaunchRequest, launchRequest } from './command-line.ts'

/** On Linux and macOS Chromium hands over 32 KB at most, the whole command line included. */
const MAX_HANDOVER_BYTES = 31 * 1024

/** Chromium's lock there is a link to `HOST-PID`. */
function isLockHeld(): boolean {
  try {
    const holder = readlinkSync(join(app.getPath('userData'), 'SingletonLock'))
    return process.kill(Number(holder.split('-').at(-1)), 0)
  } catch {
    return false
  }
}

/** True if this is the first instance. Otherwise the first has been handed `launch`. */
export function claimInstance(launch: LaunchRequest): boolean {
  // The handover is split at NUL bytes, which text beyond Latin-1 has once V8 serialises it.
  const packed = Buffer.from(JSON.stringify(launch)).toString('base64')
  const size = Buffer.byteLength([process.cwd(), ...process.argv].join()) + packed.length
  // A handover that fails would leave two instances writing to one data folder.
  if (size > MAX_HANDOVER_BYTES && isLockHeld())
    throw new UserError('desktop:cli.tooLongToHandOver')
  return app.requestSingleInstanceLock({ packed })
}

/** What a second launch asked for, from the data that it handed over. */
export function handedOver(data: unknown): LaunchRequest {
  const { packed } = data as { packed: string }
  return launchRequest.parse(JSON.parse(Buffer.from(packed, 'base64').toString()))
}
