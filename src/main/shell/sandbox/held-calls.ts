// The stage's half of shared-files.ts. No mount can tell the names of a file apart, so the kernel
// holds each call that could change a shared file until the app has answered (seccomp_unotify(2)).
import { constants } from 'node:fs'

interface Call {
  kind: 'write' | 'mode' | 'move' | 'link'
  x64: number
  arm64?: number
  /** Each path follows the descriptor of the folder that it starts from. */
  hasFolders?: boolean
  /** Which argument says whether the file is opened for writing. */
  flags?: number
  /** Its last argument may forbid it to replace anything, which is how `mv` tries a folder's name. */
  maySpare?: boolean
}

const CALLS: Record<string, Call> = {
  openat: { kind: 'write', x64: 257, arm64: 56, hasFolders: true, flags: 2 },
  open: { kind: 'write', x64: 2, flags: 1 },
  creat: { kind: 'write', x64: 85 },
  truncate: { kind: 'write', x64: 76, arm64: 45 },
  chmod: { kind: 'mode', x64: 90 },
  fchmodat: { kind: 'mode', x64: 268, arm64: 53, hasFolders: true },
  fchmodat2: { kind: 'mode', x64: 452, arm64: 452, hasFolders: true },
  rename: { kind: 'move', x64: 82 },
  renameat: { kind: 'move', x64: 264, arm64: 38, hasFolders: true },
  renameat2: { kind: 'move', x64: 316, arm64: 276, hasFolders: true, maySpare: true },
  link: { kind: 'link', x64: 86 },
  linkat: { kind: 'link', x64: 265, arm64: 37, hasFolders: true },
}
const PROCESSORS = {
  x64: { arch: 0xc000003e, seccomp: 317 },
  arm64: { arch: 0xc00000b7, seccomp: 277 },
}
export const CAN_HOLD_CALLS = process.arch in PROCESSORS
const processor = process.arch === 'arm64' ? 'arm64' : 'x64'
const calls = Object.values(CALLS).flatMap((call) => {
  const number = call[processor]
  return number === undefined ? [] : { ...call, number }
})

const [LOAD, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x45, 0x06]
const [HOLD, ALLOW] = [0x7fc00000, 0x7fff0000]
const FIELD = { call: 0, arch: 4, arguments: 16 }
const { O_EXCL, O_WRONLY, O_RDWR, O_NOFOLLOW } = constants

/** Classic BPF: an operation, its operand, and how many steps to skip if true and if false. */
function stepsFor({ number, flags }: (typeof calls)[number]): number[][] {
  const decision =
    flags === undefined
      ? [[RETURN, HOLD]]
      : [
          [LOAD, FIELD.arguments + 8 * flags],
          [IF_ANY_BIT, O_EXCL, 2, 0],
          [IF_ANY_BIT, O_WRONLY | O_RDWR, 0, 1],
          [RETURN, HOLD],
          [RETURN, ALLOW],
        ]
  return [[IF_EQUAL, number, 0, decision.length], ...decision]
}

const FILTER = [
  [LOAD, FIELD.arch],
  [IF_EQUAL, PROCESSORS[processor].arch, 1, 0],
  [RETURN, ALLOW],
  [LOAD, FIELD.call],
  ...calls.flatMap(stepsFor),
  [RETURN, ALLOW],
].map(([operation, operand, ifTrue = 0, ifFalse = 0]) => [operation, ifTrue, ifFalse, operand])

/** A listener, without slowing speculation. Since Linux 5.19, no signal interrupts a call that it has. */
const FILTER_FLAGS = [8 | 4 | 32, 8 | 4]
const REQUEST = { receive: 0xc0502100, answer: 0xc0182101, wakeOnSameCore: 0x40082104 }
const [O_PATH, MSG_NOSIGNAL, AT_FDCWD, RENAME_NOREPLACE] = [0x200000, 0x4000, -100, 1]

const perlEntry = ({ number, kind, hasFolders, maySpare }: (typeof calls)[number]): string =>
  `${number} => ["${kind}", ${hasFolders ? 1 : 0}, ${maySpare ? 1 : 0}]`

/**
 * `hold_calls` covers all that the stage starts from then on, unless a container has taken the
 * kernel's one listener. `pass_call` tells the app of a file with several names, or of a folder that
 * moves, waits for its answer, and lets the call go on. A new name follows the old one after a NUL.
 */
export const HOLD_CALLS = String.raw`
  %calls = (${calls.map(perlEntry).join()});
  sub hold_calls {
    my $filter = pack("(S C C L)*", ${FILTER.join()});
    my $program = pack("S x6 P", ${FILTER.length}, $filter);
    for my $flags (${FILTER_FLAGS.join()}) {
      my $held = syscall(${PROCESSORS[processor].seccomp}, 1, $flags, $program);
      next if $held < 0;
      open(HELD, "<&=", $held);
      ioctl(HELD, ${REQUEST.wakeOnSameCore}, 1);
      return vec($waited, $held, 1) = 1;
    }
  }
  sub take_path {
    my ($pid, $has_folder, $arguments) = @_;
    my $at = $has_folder ? unpack("l", pack("Q", shift @$arguments)) : ${AT_FDCWD};
    my ($address, $path, $memory) = (shift @$arguments, "");
    open($memory, "<", "/proc/$pid/mem") and sysseek($memory, $address, 0) and sysread($memory, $path, 4096);
    $path =~ s/\0.*//s;
    "/proc/$pid/" . ($path =~ m{^/} ? "root" : $at == ${AT_FDCWD} ? "cwd" : "fd/$at") . "/$path";
  }
  sub real_path {
    sysopen(my $file, $_[0], ${O_PATH} | $_[1]) or return "";
    readlink("/proc/self/fd/" . fileno($file));
  }
  sub question_for {
    my ($pid, $call, @arguments) = @_;
    my ($kind, $has_folders, $may_spare) = @{$calls{$call}};
    my ($path, $moves) = (take_path($pid, $has_folders, \@arguments), $kind eq "move");
    my (undef, undef, $mode, $names) = $moves ? lstat $path : stat $path;
    (-f _ and $names > 1) or (-d _ and $moves) or return;
    return if $kind eq "mode" and not +($mode ^ $arguments[0]) & 07777;
    $path = real_path($path, $moves && ${O_NOFOLLOW});
    return $path unless $moves or $kind eq "link";
    my ($folder, $name) = take_path($pid, $has_folders, \@arguments) =~ m{^(.*)/([^/]+)/*$}s;
    return if $may_spare and $arguments[0] & ${RENAME_NOREPLACE} and -e "$folder/$name";
    "$path\0" . real_path($folder) . "/$name";
  }
  sub pass_call {
    ioctl(HELD, ${REQUEST.receive}, my $request = "\0" x 80) or return;
    my ($id, @call) = unpack("Q L x4 l x12 Q6", $request);
    my ($error, $question, $app) = ("", scalar question_for(@call));
    $question and socket($app, 1, 1, 0) and connect($app, pack("S a108", 1, "shared.sock"))
      and send($app, $question, ${MSG_NOSIGNAL}) and sysread($app, $error, 1);
    ioctl(HELD, ${REQUEST.answer}, my $answer = pack("Q q l L", $id, 0, -ord($error), ord($error) ? 0 : 1));
  }`
