// The few calls into 64-bit Windows that Node lacks.
import { createRequire } from 'node:module'

const PROCESS_INFORMATION = 5
/** Offsets in SYSTEM_PROCESS_INFORMATION. */
const AT = { next: 0, startedAt: 32, pid: 80, parent: 88 }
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
    describe: koffi
      .load('ntdll.dll')
      .func('int NtQuerySystemInformation(int, void *, uint32_t, void *)'),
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

function processTable(): Buffer | undefined {
  const needed = new Uint32Array([1 << 20])
  for (let tries = 0; tries < 3; tries++) {
    const table = Buffer.alloc(needed[0]! * 2)
    if (kernel().describe(PROCESS_INFORMATION, table, table.length, needed) === 0) return table
  }
  return undefined
}

/** Those whose parents still run. */
export function windowsDescendantsOf(pid: number): number[] {
  const table = processTable()
  const all: { pid: number; parent: number; startedAt: bigint }[] = []
  for (let at = 0, step = 1; table && step > 0; at += step) {
    all.push({
      pid: table.readUInt32LE(at + AT.pid),
      parent: table.readUInt32LE(at + AT.parent),
      startedAt: table.readBigUInt64LE(at + AT.startedAt),
    })
    step = table.readUInt32LE(at + AT.next)
  }
  const family = new Set(all.filter((each) => each.pid === pid))
  for (const elder of family) {
    // An older process is the child of an earlier one that had the same number.
    for (const each of all) {
      if (each.parent === elder.pid && each.startedAt >= elder.startedAt) family.add(each)
    }
  }
  return [...family].slice(1).map((each) => each.pid)
}
