import { create } from 'zustand'
import type { DesktopState } from '../../shared/api/desktop.ts'
import type { Preferences } from '../../shared/settings.ts'
import { request } from '../bridge.ts'
import { i18next } from '../i18n.ts'
import { showError } from '../ui/Toasts.tsx'

/** The main process's state. It is filled before anything is drawn. */
export const useSettings = create<DesktopState>(() => ({}) as DesktopState)

export const usePreference = <Name extends keyof Preferences>(name: Name): Preferences[Name] =>
  useSettings((state) => state.preferences[name])

export function applyState(state: DesktopState): void {
  useSettings.setState(state)
  document.documentElement.lang = state.language
  if (i18next.language !== state.language) void i18next.changeLanguage(state.language)
}

export function prefer(change: Partial<Preferences>): void {
  useSettings.setState(({ preferences }) => ({ preferences: { ...preferences, ...change } }))
  request('desktop:prefer', change).catch(showError)
}
