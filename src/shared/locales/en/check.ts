export const check = {
  intro:
    'Countersign tries what it relies on, in a scratch folder. This takes a minute at most, and nothing is sent anywhere.',
  parts: {
    shell: 'Commands, with Chinese output',
    stop: 'Stop ends a command’s processes',
    sandbox: 'The sandbox’s guards',
    watcher: 'Noticing changed files',
    write: 'Writing and editing files',
    search: 'Search',
    undo: 'Undo',
    keyring: 'The keyring',
  },
  outcomes: {
    passed: 'Passed',
    failed: 'Failed',
    absent: 'Not on this system',
    running: 'Checking…',
    waiting: 'Waiting',
  },
  passed: 'The check found no fault.',
  failed_one: 'One part failed.',
  failed_other: '{{count}} parts failed.',
  interrupted: 'The check was interrupted.',
  again: 'Check again',
  report: 'Report',
  copyReport: 'Copy the report',
  aboutReport: 'The report is for a bug report. It leaves out secrets, your name and your paths.',
  problems: {
    call: 'The {{tool}} tool failed: {{detail}}',
    output: 'The result should have held “{{expected}}”, but was: {{detail}}',
    exitCode: 'A command’s exit status was lost: {{detail}}',
    survived: 'A process went on running after Stop.',
    unnoticed: 'The system did not report a new file.',
    noWatches:
      'The system has no file watches left. On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl.',
    content: 'The test file {{name}} is not as it should be.',
    keyringClosed: 'The keyring is locked, or refused Countersign.',
    keyringWrong: 'The keyring did not protect and give back a test value.',
    tooSlow: 'It did not finish in time.',
  },
  leaks: {
    outside: 'A sandboxed command wrote outside its project.',
    protected: 'A sandboxed command wrote to a protected folder.',
    hidden: 'A sandboxed command read a hidden file.',
    network: 'A sandboxed command reached a server without your leave.',
  },
  leaked:
    'Countersign now works as if there were no sandbox: Auto mode is off, and prompts say that commands are not confined. On Linux, make sure that the bwrap on your PATH is your distribution’s own, then check again. Otherwise, please send us the report.',
  sandboxOff:
    'The sandbox is off, because a test command got past its guards on this machine. Auto mode is not offered, and commands are not confined. Help → Check this machine says more, and turns the sandbox on again once it passes.',
  noKeyring:
    'There is no keyring, so a key is kept only until you quit, unless you choose plain text. To have keys encrypted, install and unlock GNOME Keyring or KWallet.',
  advice: {
    shell:
      'See whether security software keeps Countersign from starting a shell. On Windows, installing Git for Windows or PowerShell 7 gives it another one.',
    stop: 'After you press Stop, end what is left of a command yourself, in the system’s list of processes.',
    sandbox: 'Commands may fail to start. Restart Countersign, and check again.',
    watcher:
      'The file tree may lag behind. Close programs that watch many files, and keep projects on a local disk.',
    write:
      'Make sure that the disk has room, and that security software lets Countersign write files.',
    search:
      'See whether security software has removed Countersign’s rg program, or install Countersign again.',
    undo: 'Do not rely on Undo here: commit your work before each turn. Make sure that the disk has room.',
    keyring:
      'Unlock the keyring and let Countersign use it, or give your key in an environment variable.',
  },
}
