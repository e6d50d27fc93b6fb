import { create } from 'zustand'
import type { SandboxStatus } from '../../shared/sandbox.ts'
import { request } from '../bridge.ts'
import { showError } from '../ui/Toasts.tsx'

/** Undefined until it is known. */
export const useSandbox = create<SandboxStatus | undefined>(() => undefined)

request('sandbox:status').then((status) => useSandbox.setState(status, true), showError)
