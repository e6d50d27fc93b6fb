// pnpm and uv install by hard links, so a write in place would also change their store and every
// other project. No mount can tell the names of a file apart. So the kernel holds each call that
// opens a file for writing, and a shared file is first replaced by a copy (seccomp_unotify(2)).
import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { createServer } from 'node:net'
import { constants } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { codeOf } from '../../../shared/phrase.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import { isInstalled } from '../../folder/kinds.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import { changeWithin } from './private-files.ts'

const NONE = 0xffff
const SYSTEM_CALLS = {
  x64: { arch: 0xc000003e, seccomp: 317, openat: 257, open: 2, creat: 85, truncate: 76 },
  arm64: { arch: 0xc00000b7, seccomp: 277, openat: 56, open: NONE, creat: NONE, truncate: 45 },
}
const calls = SYSTEM_CALLS[process.arch === 'arm64' ? 'arm64' : 'x64']

const [LOAD, JUMP, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x05, 0x15, 0x45, 0x06]
const [HOLD, ALLOW] = [0x7fc00000, 0x7fff0000]
const FIELD = { call: 0, arch: 4, secondArgument: 24, thirdArgument: 32 }
const { O_EXCL, O_WRONLY, O_RDWR } = fs.constants

/** Classic BPF: an operation, its operand, and how many steps to skip if true and if false. */
const FILTER = [
  [LOAD, FIELD.arch],
  [IF_EQUAL, calls.arch, 0, 11],
  [LOAD, FIELD.call],
  [IF_EQUAL, calls.creat, 8, 0],
  [IF_EQUAL, calls.truncate, 7, 0],
  [IF_EQUAL, calls.open, 0, 2],
  [LOAD, FIELD.secondArgument],
  [JUMP, 2],
  [IF_EQUAL, calls.openat, 0, 4],
  [LOAD, FIELD.thirdArgument],
  [IF_ANY_BIT, O_EXCL, 2, 0],
  [IF_ANY_BIT, O_WRONLY | O_RDWR, 0, 1],
  [RETURN, HOLD],
  [RETURN, ALLOW],
].map(([operation, operand, ifTrue = 0, ifFalse = 0]) => [operation, ifTrue, ifFalse, operand])

/** A listener, without slowing speculation. Since Linux 5.19, no signal interrupts a call that it has. */
const FILTER_FLAGS = [8 | 4 | 32, 8 | 4]
const REQUEST = { receive: 0xc0502100, answer: 0xc0182101, wakeOnSameCore: 0x40082104 }
const [O_PATH, MSG_NOSIGNAL, AT_FDCWD] = [0x200000, 0x4000, -100]

/**
 * The stage's half. `hold_writes` covers all that it starts from then on, unless a container has
 * taken the kernel's one listener. `pass_write` tells the app of a file with several names, waits
 * for its answer, and lets the call go on.
 */
export const HOLD_WRITES = String.raw`
  sub hold_writes {
    my $filter = pack("(S C C L)*", ${FILTER.join()});
    my $program = pack("S x6 P", ${FILTER.length}, $filter);
    for my $flags (${FILTER_FLAGS.join()}) {
      my $held = syscall(${calls.seccomp}, 1, $flags, $program);
      next if $held < 0;
      open(HELD, "<&=", $held);
      ioctl(HELD, ${REQUEST.wakeOnSameCore}, 1);
      return vec($waited, $held, 1) = 1;
    }
  }
  sub pass_write {
    ioctl(HELD, ${REQUEST.receive}, my $request = "\0" x 80) or return;
    my ($id, $pid, $call, $first, $at, $second) = unpack("Q L x4 l x12 Q X8 l x4 Q", $request);
    my ($path, $error, $memory, $file, $app) = ("", "");
    $at = ${AT_FDCWD}, $second = $first if $call != ${calls.openat};
    open($memory, "<", "/proc/$pid/mem") and sysseek($memory, $second, 0) and sysread($memory, $path, 4096);
    $path =~ s/\0.*//s;
    $path = "/proc/$pid/" . ($path =~ m{^/} ? "root" : $at == ${AT_FDCWD} ? "cwd" : "fd/$at") . "/$path";
    -f $path and (stat _)[3] > 1 and sysopen($file, $path, ${O_PATH})
      and socket($app, 1, 1, 0) and connect($app, pack("S a108", 1, "shared.sock"))
      and send($app, readlink("/proc/self/fd/" . fileno($file)), ${MSG_NOSIGNAL}) and sysread($app, $error, 1);
    ioctl(HELD, ${REQUEST.answer}, my $answer = pack("Q q l L", $id, 0, -ord($error), ord($error) ? 0 : 1));
  }`

function replaceByCopy(path: string): void {
  const copy = join(dirname(path), `.countersign-${randomUUID()}.tmp`)
  const descriptor = fs.openSync(path, READ_FLAGS)
  try {
    if (!fs.fstatSync(descriptor).isFile()) return
    fs.copyFileSync(`/proc/self/fd/${descriptor}`, copy, fs.constants.COPYFILE_EXCL)
    fs.renameSync(copy, path)
  } finally {
    fs.closeSync(descriptor)
    fs.rmSync(copy, { force: true })
  }
}

/** Gives the error that the write must fail with, or 0. Other hard links are the person's own. */
function unshare(path: string, mounts: Mount[]): number {
  const mount = mountAt(mounts, path)
  if (!mount || !isWritable(mount) || !isInstalled(path)) return 0
  let failure = constants.errno.EIO
  changeWithin(mount.path, relative(mount.path, path), (safe) => {
    try {
      replaceByCopy(safe)
      failure = 0
    } catch (error) {
      const code = codeOf(error) as keyof typeof constants.errno
      failure = code === 'ENOENT' ? 0 : (constants.errno[code] ?? failure)
    }
  })
  return failure
}

/** The app's half. The stage whose files lie in `folder` holds writes only if it finds this socket. */
export function serveCopies(folder: string, mounts: Mount[]): Disposable | undefined {
  if (!(process.arch in SYSTEM_CALLS)) return undefined
  // A socket's path may be only 107 bytes long, so the folder is named by its descriptor.
  const descriptor = fs.openSync(folder, 'r')
  const server = createServer((stage) => {
    stage.on('error', () => {})
    stage.once('data', (path) => stage.end(Uint8Array.of(unshare(path.toString(), mounts))))
  })
  server.listen(`/proc/self/fd/${descriptor}/shared.sock`).unref()
  return { [Symbol.dispose]: () => void server.close(() => fs.closeSync(descriptor)) }
}
