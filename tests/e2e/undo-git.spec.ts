import { expect, test } from '../support/app.ts'

const button = (scope, name) => scope.getByRole('button', { name })
const COMMIT = 'git -c user.name=test -c user.email=test@example.com commit -qm'
const STATE = 'git branch --show-current; git log --format=%s; git status --short'

async function commitOnABranch({ launch, model, project }) {
  project.sh(`git init -qb main; echo a >a; git add a; ${COMMIT} base; echo b >b; git add b`)
  const app = await launch()
  model.willCall('bash', { command: `git switch -qc fix; echo fixed >a; ${COMMIT} "Fix a" a` })
  model.willSay('Committed.')
  await app.send('Fix it')
  await app.approve()
  await expect(app.chat).toContainText('Committed.')
  await app.idle()
  return { app, dialog: app.page.getByRole('dialog'), state: () => project.sh(STATE) }
}

test('a commit on a new branch is undone and redone, with my staged work intact', async ({
  launch,
  model,
  project,
}) => {
  const { app, dialog, state } = await commitOnABranch({ launch, model, project })
  await expect(app.chat).toContainText(/Added commit \w{7} to fix: Fix a/)
  await expect(app.chat).not.toContainText('.git')

  await button(app.page, /^Undo turn/).click()
  await expect(dialog).toContainText('Switch from fix back to main')
  expect(await app.violations()).toEqual([])
  await button(dialog, 'Undo 1 file and git').click()
  await expect(dialog).toBeHidden()
  expect(state()).toBe('main\nbase\nA  b\n')

  await button(app.page, /^Redo/).click()
  await expect(dialog).toContainText(/Bring back commit \w{7}: Fix a/)
  await button(dialog, /^Redo/).click()
  await expect(dialog).toBeHidden()
  expect(state()).toBe('fix\nFix a\nbase\nA  b\n')
})

test('once I have committed on top, only the files are offered', async ({
  launch,
  model,
  project,
}) => {
  const { app, dialog, state } = await commitOnABranch({ launch, model, project })
  project.sh(`${COMMIT} mine`)
  await button(app.page, /^Undo turn/).click()
  await expect(dialog).toContainText(/fix has been committed to.*the files alone/)
  await button(dialog, 'Undo 1 file').click()
  await expect(dialog).toBeHidden()
  expect(state()).toBe('fix\nmine\nFix a\nbase\n M a\n')
})
