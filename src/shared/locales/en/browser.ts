export const browser = {
  error: {
    badAddress:
      '“{{address}}” cannot be opened. Give an http or https address, or a file of the project.',
    outside: '{{path}} is outside the project, and the browser opens only the project’s files.',
    noFile: 'The project has no file {{path}}.',
  },
  ending: {
    closed: 'No page is open. Open one first.',
    crashed: 'The page crashed. Nothing else was affected; open it again to go on.',
    hung: 'The page stopped answering, perhaps in an endless loop, and was closed. Open it again to go on.',
  },
  question: {
    page: 'Page',
    click: 'Click',
    type: 'Type into',
    press: 'Press on',
    focused: 'whatever has the focus',
    note: 'The page decides what this does. Undo does not reach what it changes on a server.',
  },
}
