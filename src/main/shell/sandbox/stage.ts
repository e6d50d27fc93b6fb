// Mounts that bubblewrap cannot make, or only from 0.11 on. They are made in a namespace of their
// own, from which the sandbox then starts. Perl is the one program on nearly every Linux that can
// make any system call; these calls have the same numbers on every processor, since Linux 5.12.
import { once } from 'node:events'
import { closeSync, openSync } from 'node:fs'
import { connect } from 'node:net'
import { HOLD_CALLS } from './held-calls.ts'

/**
 * Its arguments are a folder for its socket, steps of four words, `--` and the sandbox's command.
 * Layers are `volatile`, or the end of each sandbox would wait for the whole disk to be flushed.
 * A layer remembers what it has looked up, so each connection to the socket makes all forget.
 */
const SCRIPT = String.raw`
  sub call { my ($number, @rest) = @_; my $result = syscall($number, @rest); die "$!\n" if $result < 0; $result }
  sub attach { call(429, $_[0], "", -100, $_[1], 4) }
  sub read_only {
    my $tree = call(428, -100, $_[0], 0x88101);
    call(442, $tree, "", 0x9000, pack("Q4", 7, 0, 0, 0), 32);
    attach($tree, $_[1]);
  }
  sub layer {
    my ($lower, $upper, $place) = @_;
    my $layer = call(430, "overlay", 1);
    my @open = map {
      open(my $folder, "<", $_->[1]) or die "$!\n";
      call(431, $layer, 1, $_->[0], "/proc/self/fd/" . fileno($folder), 0);
      $folder
    } ["lowerdir", $lower], ["upperdir", $upper], ["workdir", "$place/work"];
    call(431, $layer, 0, $_, 0, 0) for "userxattr", "volatile";
    call(431, $layer, 6, 0, 0, 0);
    attach(call(432, $layer, 1, 0), "$place/view");
    push @layers, $layer;
  }
  ${HOLD_CALLS}
  delete $ENV{PERL_BADLANG};
  $folder = shift;
  while (($step = shift) ne "--") {
    my ($one, $two, $three) = splice(@ARGV, 0, 3);
    eval { $step =~ /link|cover/ ? read_only($one, $two) : layer($one, $two, $three); 1 } and next;
    next if $step eq "cover" and $! == 2;
    $step eq "cache" ? read_only($one, "$three/view") : die "Cannot mount $one: $@";
  }
  exec @ARGV or die "$!\n" unless $folder;
  chdir $folder and socket(SERVER, 1, 1, 0) and bind(SERVER, pack("S a108", 1, "stage.sock")) and listen(SERVER, 8) or die "$!\n";
  $SIG{CHLD} = sub { wait; exit($? & 127 ? 128 + ($? & 127) : $? >> 8) };
  vec($waited, fileno(SERVER), 1) = 1;
  hold_calls() if -S "shared.sock";
  fork or exec @ARGV or die "$!\n";
  while (1) {
    select($ready = $waited, undef, undef, undef) > 0 or next;
    pass_call(), next unless vec($ready, fileno(SERVER), 1);
    accept(CLIENT, SERVER) or next;
    syscall(431, $_, 7, 0, 0, 0) for @layers;
    close CLIENT;
  }
`.replace(/\n\s*/g, ' ')

/**
 * `layer` and `cache` take the host's folder, the private one, and a folder with `work` and `view`.
 * A cache that cannot be layered is shown read-only. `link` takes the link and the file to cover.
 * `cover` does the same with any file, unless there is nothing left to cover.
 */
export type Step = [kind: 'layer' | 'cache' | 'link' | 'cover', string, string, string]

/** The start of a command line. With `folder`, the stage stays, to answer `refreshStage`. */
export function stageCommand(bwrap: string, perl: string, steps: Step[], folder = ''): string[] {
  const namespace = '--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / /'
  const quiet = ['--setenv', 'PERL_BADLANG', '0']
  const program = [perl, '-e', SCRIPT, '--', folder, ...steps.flat(), '--']
  return [bwrap, ...namespace.split(' '), ...quiet, '--', ...program]
}

/** Has the layers show what the person's own programs have changed since the last command. */
export async function refreshStage(folder: string): Promise<void> {
  // A socket's path may be only 107 bytes long, so the folder is named by its descriptor.
  const descriptor = openSync(folder, 'r')
  try {
    await once(connect(`/proc/self/fd/${descriptor}/stage.sock`).resume(), 'end')
  } finally {
    closeSync(descriptor)
  }
}
