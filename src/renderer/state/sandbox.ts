import { create } from 'zustand'
import type { SandboxStatus } from '../../shared/sandbox.ts'
import { request, subscribe } from '../bridge.ts'
import { showError } from '../ui/Toasts.tsx'

/** Undefined until it is known. */
export const useSandbox = create<SandboxStatus | undefined>(() => undefined)

const show = (status: SandboxStatus): void => useSandbox.setState(status, true)
const refresh = (): void => void request('sandbox:status').then(show, showError)

refresh()
subscribe('sandbox:changed', show)
// `countersign --check` may have run in a terminal meanwhile.
window.addEventListener('focus', refresh)
