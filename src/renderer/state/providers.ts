import { create } from 'zustand'
import type { ProviderList } from '../../shared/providers.ts'
import { request, subscribe } from '../bridge.ts'
import { showError } from '../ui/Toasts.tsx'

interface Providers extends ProviderList {
  /** Undefined until the list has loaded. */
  hasProvider: boolean | undefined
}

export const useProviders = create<Providers>(() => ({
  providers: [],
  defaultChoice: null,
  problem: null,
  hasProvider: undefined,
}))

const show = (list: ProviderList) =>
  useProviders.setState({ ...list, hasProvider: list.defaultChoice !== null })

subscribe('providers:changed', show)
request('providers:list').then(show, showError)
