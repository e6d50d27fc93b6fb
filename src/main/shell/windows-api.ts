// The few calls into 64-bit Windows that Node lacks.
import { createRequire } from 'node:module'

const ALL_PROCESSES = 2
/** Of PROCESSENTRY32W. */
const ENTRY = { size: 568, pidAt: 8, parentAt: 32 }
const MAY_QUERY = 0x1000
const MAX_PATH = 32_768

function bindKernel() {
  // Loaded on first use, and by `require` so that it stays out of the bundle.
  const koffi: typeof import('koffi') = createRequire(import.meta.url)('koffi')
  const library = koffi.load('kernel32.dll')
  const bind = (declaration: string) => library.func(declaration)
  return {
    create: bind('void *CreateJobObjectW(void *, void *)'),
    set: bind('int SetInformationJobObject(void *, int, void *, uint32_t)'),
    query: bind('int QueryInformationJobObject(void *, int, void *, uint32_t, void *)'),
    assign: bind('int AssignProcessToJobObject(void *, void *)'),
    terminate: bind('int TerminateJobObject(void *, uint32_t)'),
    open: bind('void *OpenProcess(uint32_t, int, uint32_t)'),
    imageOf: bind('int QueryFullProcessImageNameW(void *, uint32_t, void *, void *)'),
    close: bind('int CloseHandle(void *)'),
    snapshot: bind('void *CreateToolhelp32Snapshot(uint32_t, uint32_t)'),
    first: bind('int Process32FirstW(void *, void *)'),
    next: bind('int Process32NextW(void *, void *)'),
    times: bind('int GetProcessTimes(void *, void *, void *, void *, void *)'),
  }
}

let bound: ReturnType<typeof bindKernel> | undefined
export const kernel = () => (bound ??= bindKernel())

export function withProcess<T>(
  pid: number,
  access: number,
  work: (handle: unknown) => T,
): T | undefined {
  const handle: unknown = kernel().open(access, 0, pid)
  if (!handle) return undefined
  try {
    return work(handle)
  } finally {
    kernel().close(handle)
  }
}

/** The path of a process's program. */
export function programOf(pid: number): string | undefined {
  return withProcess(pid, MAY_QUERY, (handle) => {
    const path = Buffer.alloc(MAX_PATH * 2)
    const length = new Uint32Array([MAX_PATH])
    if (!kernel().imageOf(handle, 0, path, length)) return undefined
    return path.toString('utf16le', 0, length[0]! * 2)
  })
}

function startOf(pid: number): bigint | undefined {
  const [start, unused] = [Buffer.alloc(8), Buffer.alloc(8)]
  const isKnown = withProcess(pid, MAY_QUERY, (handle) =>
    kernel().times(handle, start, unused, unused, unused),
  )
  return isKnown ? start.readBigUInt64LE() : undefined
}

function allProcesses(): { pid: number; parent: number }[] {
  const { snapshot, first, next, close } = kernel()
  const handle: unknown = snapshot(ALL_PROCESSES, 0)
  const entry = Buffer.alloc(ENTRY.size)
  entry.writeUInt32LE(ENTRY.size)
  const all = []
  for (let hasOne = first(handle, entry); hasOne; hasOne = next(handle, entry)) {
    all.push({ pid: entry.readUInt32LE(ENTRY.pidAt), parent: entry.readUInt32LE(ENTRY.parentAt) })
  }
  close(handle)
  return all
}

/** Those whose parents still run. */
export function windowsDescendantsOf(root: number): number[] {
  const all = allProcesses()
  const family = new Set([root])
  for (const elder of family) {
    for (const { pid } of all.filter(({ parent }) => parent === elder)) {
      // An older process is the child of an earlier one that had the same number.
      if ((startOf(pid) ?? -1) >= (startOf(elder) ?? Infinity)) family.add(pid)
    }
  }
  return [...family].slice(1)
}
