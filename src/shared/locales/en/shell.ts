export const shell = {
  sandboxMissing:
    'The sandbox needs {{name}}, which is not installed. Install it (on Debian or Ubuntu: sudo apt install bubblewrap socat util-linux), then restart Countersign.',
  sandboxBlocked:
    'This system does not let bubblewrap start a sandbox ({{detail}}). Allow unprivileged user namespaces (on Ubuntu, enable the AppArmor profile bwrap-userns-restrict), then restart Countersign.',
  seatbeltBlocked:
    'macOS did not let a sandbox start ({{detail}}). Open Countersign from the Finder, not from inside another sandbox.',
  sandboxUnsupported:
    'There is no sandbox on this system. On Windows, run the Linux build of Countersign in WSL 2 to get one.',
  noPreview: 'A preview needs Linux with bubblewrap 0.11 or later.',
}
