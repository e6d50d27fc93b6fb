export const project = {
  foundAt: 'The folder {{folder}} has been renamed or moved to {{foundAt}}.',
  follows: 'Its conversations, rules and undo data will follow it.',
  goOnThere: 'Go on there',
  locate: 'Locate the folder…',
  stillThere: '{{folder}} still exists, so its conversations and rules stay with it.',
  makeDefault: 'Make {{name}} this project’s default',
  isDefault: '{{meaning}} (this project’s default)',
  autoOffer: {
    meaning:
      'You have approved several steps in a row. In Auto, commands in the sandbox and edits in this folder run without asking, and can be undone. The network, secrets, git hooks and what undo cannot restore still ask.',
    accept: 'Switch to Auto',
    always: 'Make Auto the default here',
  },
  endProcesses: {
    title: 'End the running commands?',
    why: 'Nothing is written in plan mode, and these could go on writing:',
    confirm: 'End them and plan',
  },
  processesRun: 'Commands are running that could write. End them before plan mode.',
  tooManyDenied:
    'The rules that deny {{pattern}} cover more separate files than the sandbox can protect, so the command did not run. Deny their folder instead, in Settings.',
  deniedNotHidden:
    'No sandbox hides the files that your rules deny reading, so this could read them.',
}
