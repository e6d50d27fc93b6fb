import { create } from 'zustand'

/** What lies beside the chat, in the place of the files. One at a time; `frame/SidePane.tsx` draws it. */
export type SidePaneKind = 'review' | 'browser'

export const useSidePane = create<{ kind: SidePaneKind | null }>(() => ({ kind: null }))

export const openSidePane = (kind: SidePaneKind): void => useSidePane.setState({ kind })
export const closeSidePane = (): void => useSidePane.setState({ kind: null })
