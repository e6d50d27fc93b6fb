import type { NetworkProxy } from './network/proxy.ts'
import type { Network } from './network/network.ts'
import type { Layout, Mount } from './layout.ts'

export interface Overlay {
  upper: string
  work?: string
}

export interface Confined {
  argv: string[]
  /** Parents before their children. */
  mounts: Mount[]
  /** Left out, there is no network at all. */
  network?: Network
  /** The network's closed ports, less those that this process was allowed. */
  closedPorts?: number[]
  /** The program reaps orphans itself, and its end is the end of all that it started. */
  isInit?: boolean
  cwd?: string
  /** An empty folder for this one sandbox, on the disk of the app's data. */
  scratch: string
  overlay?: Overlay & { path: string }
}

/** One system's way to confine a process. */
export interface Backend {
  /** Whether it gives a process its own files, process numbers and loopback, or only denies. */
  hasNamespaces: boolean
  canOverlay: boolean
  /** Whether it can put a link in a file's place. */
  canLink: boolean
  /** Has a shell's layers forget what they looked up, since the person may have changed it. */
  refresh?: (scratch: string) => Promise<void>
  confine(request: Confined): Promise<string[]>
  /** Whether the sandbox with these processes, just started, is laid out as it was planned. */
  isInForce(layout: Layout, pids: number[]): boolean
  /** `folder` is for the network's own files. */
  openNetwork(proxy: NetworkProxy, folder: string): Promise<Network>
}
