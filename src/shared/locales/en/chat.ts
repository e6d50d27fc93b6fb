export const chat = {
  copyCode: 'Copy code',
  diff: {
    from: 'Line {{line}}',
    split: 'Show side by side',
    unified: 'Show in one column',
    noNewline: 'No newline at the end of the file',
    binary: 'This is a binary file, so its changes cannot be shown.',
    'too-large': 'This change is too large to show.',
    same: 'No lines differ.',
  },
  checklist: { todo: 'To do', doing: 'In progress', done: 'Done' },
}
