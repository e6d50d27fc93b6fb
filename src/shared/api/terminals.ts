import { z } from 'zod'
import { takes } from './channel.ts'

const terminalId = z.uuid()
const size = { columns: z.int().min(1).max(2000), rows: z.int().min(1).max(2000) }

export const terminalRequests = {
  'terminal:open': takes(z.strictObject({ terminalId, folder: z.string(), ...size })).returns(),
  'terminal:input': takes(z.strictObject({ terminalId, text: z.string() })).returns(),
  'terminal:resize': takes(z.strictObject({ terminalId, ...size })).returns(),
  /** So much output has been drawn. A terminal that gets too far ahead of this is paused. */
  'terminal:drawn': takes(z.strictObject({ terminalId, length: z.int().positive() })).returns(),
  'terminal:close': takes(z.strictObject({ terminalId })).returns(),
}

export interface TerminalEvents {
  'terminal:output': { terminalId: string; text: string }
  'terminal:exited': { terminalId: string }
}
