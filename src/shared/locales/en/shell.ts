export const shell = {
  sandboxMissing:
    'The sandbox needs {{name}}, which is not installed. Install it (on Debian or Ubuntu: sudo apt install bubblewrap socat util-linux), then restart Countersign.',
  sandboxBlocked:
    'This system does not let bubblewrap start a sandbox ({{detail}}). Allow unprivileged user namespaces, then restart Countersign. On Ubuntu 24.04, install our .deb, or run: echo "abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }" | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap',
  seatbeltBlocked:
    'macOS did not let a sandbox start ({{detail}}). Open Countersign from the Finder, not from inside another sandbox.',
  sandboxUnsupported:
    'There is no sandbox on this system. On Windows, run the Linux build of Countersign in WSL 2 to get one.',
  noPreview: 'A preview needs Linux 5.12 or later, and Perl or bubblewrap 0.11.',
  folder: {
    asked: 'This command may also change anything in {{path}}, which is outside the project.',
    missing: '{{path}} is not a folder.',
    tooWide: '{{path}} is too wide to add. Choose a folder inside it.',
    private: '{{path}} holds credentials or Countersign’s own data, and cannot be added.',
  },
}
