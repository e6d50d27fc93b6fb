import { type ComponentType, lazy } from 'react'

/** A component whose code loads when it is first drawn. */
export const lazyComponent = <Props>(load: () => Promise<ComponentType<Props>>) =>
  lazy(async () => ({ default: await load() }))
