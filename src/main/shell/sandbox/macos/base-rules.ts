// What every program needs of macOS. Left out on purpose: the keychain, the clipboard, and Launch
// Services and Apple events, through which a command could have another app act for it.

const filters = (kind: string, names: string): string =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `\n  (${kind} "${name}")`)
    .join('')

const services = (names: string): string =>
  `(allow mach-lookup${filters('global-name', names.replace(/\S+/g, 'com.apple.$&'))})`

/** Watchers need FSEvents. uv and other Rust programs crash if configd does not answer. */
const SERVICES = `
  system.opendirectoryd.libinfo system.opendirectoryd.membership bsd.dirhelper
  logd system.logger system.notification_center PowerManagement.control
  fonts FontObjectsServer lsd.mapdb FSEvents SystemConfiguration.configd`

/** Not all of `kern.`, which also gives away the variables of the person's other programs. */
const FACTS = `
  hw. machdep. vm. net.routetable. sysctl.proc_ security.mac.lockdown_mode_state
  kern.os kern.version kern.hostname kern.boot kern.max kern.argmax kern.ngroups kern.usrstack
  kern.ipc. kern.sysv. kern.clockrate kern.secure_kernel kern.tcsm_ kern.willshutdown
  kern.hv_ kern.iossupportversion kern.proc.`

/** `deny default` leaves out `process-info`, and the two fcntl calls that change a file opened for reading. */
export const BASE_RULES = `(version 1)
(deny default)
(deny process-info*)
(deny system-fcntl (fcntl-command 80 110))
(allow process-exec process-fork)
(allow process-info* (target self) (target same-sandbox))
(allow signal (target same-sandbox))
(allow mach-priv-task-port (target same-sandbox))
(allow ipc-posix-shm ipc-posix-sem user-preference-read iokit-get-properties pseudo-tty)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow sysctl-read${filters('sysctl-name-prefix', FACTS)})
(allow sysctl-write${filters('sysctl-name', 'kern.tcsm_enable kern.grade_cputype')})
${services(SERVICES)}`

/**
 * Go, pip and Swift leave it to trustd to check a certificate. trustd may fetch an address that a
 * certificate names, past the proxy, so a command that has no network does not get it.
 */
export const TRUST_RULE = services('trustd trustd.agent')

/**
 * A command has the terminal that it started on, and those that it opens itself, which macOS marks.
 * `/dev/tty` is a parameter too: a program with no terminal of its own would get the app's.
 */
export const DEVICE_RULES = `(deny file-read* file-write* (subpath "/dev"))
(allow file-read* (literal "/dev"))
(allow file-read* file-write* file-ioctl
  (subpath "/dev/fd")
  (regex #"^/dev/(null|zero|u?random|std(in|out|err)|dtracehelper|autofs_nowait|ptmx)$")
  (literal (param "TERMINAL"))
  (literal (param "CONTROLLING"))
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))`

/** Apple's bash, which is also its sh, keeps a here-document here whatever TMPDIR says. */
export const HEREDOC_RULES = `(allow file-write-data (literal "/private/var/tmp"))
(allow file-write* (regex #"^/private/var/tmp/sh-thd[-.][0-9A-Za-z]+$"))`
