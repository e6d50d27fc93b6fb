import { execFileSync } from 'node:child_process'
import { expect, test } from '../support/app.ts'

const button = (scope, name) => scope.getByRole('button', { name })
const reviewIn = (app) => app.page.getByRole('region', { name: 'Review' })
const numbered = (count) =>
  Array.from({ length: count }, (_, at) => `row number ${at + 1}\n`).join('')

test('without git I read a turn, revert a hunk, undo that, and send my comments', async ({
  launch,
  model,
  project,
}) => {
  const original = numbered(60)
  const changed = original.replace('number 5\n', 'five 5\n').replace('number 50\n', 'fifty 50\n')
  project.write('rows.txt', original)
  const app = await launch()
  model.willCall('bash', { command: `printf %s '${changed}' > rows.txt` }).willSay('Changed.')
  await app.send('Change it')
  await app.approve()
  await expect(app.chat).toContainText('Changed.')
  await app.idle()

  await app.menu('changes')
  const review = reviewIn(app)
  await review.getByRole('tab', { name: 'This turn' }).click()
  await expect(review.locator('mark')).toHaveText(['number', 'five', 'number', 'fifty'])
  await expect(review.getByRole('tab', { name: 'Uncommitted' })).toBeDisabled()
  await expect(review).not.toContainText('row number 20')
  await button(review, /38 unchanged lines/).click()
  await expect(review).toContainText('row number 20')

  await button(review, 'Revert hunk').first().click()
  await expect(review.locator('mark')).toHaveText(['number', 'fifty'])
  expect(project.read('rows.txt')).toBe(changed.replace('five', 'number'))
  await app.chat.getByRole('button', { name: 'Undo', exact: true }).click()
  await expect(review.locator('mark')).toHaveCount(4)
  expect(project.read('rows.txt')).toBe(changed)

  await button(review, /^Pick a line/)
    .first()
    .press('Enter')
  await app.page.keyboard.press('ArrowDown')
  await app.page.keyboard.press('Enter')
  await app.page.keyboard.type('Why five?')
  await button(review, 'Comment on line 51').click()
  await app.page.keyboard.type('And this one')
  expect(await app.violations()).toEqual([])
  model.willSay('I will look.')
  await button(review, 'Send to the agent').click()
  await expect(app.chat).toContainText('I will look.')
  expect(JSON.stringify(model.requests.at(-1))).toMatch(
    /rows.txt:5\\n```\\nrow five 5\\n```\\nWhy five\?\\n\\nrows.txt:51/,
  )

  await review.getByRole('tab', { name: 'Conversation' }).click()
  await review.getByRole('checkbox', { name: 'Viewed' }).check()
  await expect(review).toContainText('1 of 1 viewed')
  await expect(review.locator('mark')).toHaveCount(0)
})

test('I bring a worktree back, commit it past a failing hook, and remove the worktree', async ({
  launch,
  model,
  project,
}) => {
  const { sh } = project
  project.write('a.txt', 'a\n')
  sh(
    'git init -qb main; git config core.autocrlf false; git config user.name T; git config user.email t@example.com; git add .; git commit -qm Start',
  )
  project.write('mine.txt', 'mine\n')
  const app = await launch()
  const header = app.page.locator('.header')
  await expect(header).toContainText('main')
  await app.menu('new-worktree')
  await expect(app.chat).toContainText('stayed behind in the project: mine.txt')
  model.willCall('write_file', { path: 'new.txt', content: 'new\n' }).willSay('Written.')
  await app.send('Write it')
  await app.approve()
  await expect(app.chat).toContainText('Written.')
  await app.idle()

  await button(app.page, /^Bring back/).click()
  await button(app.chat, /^Review changes/).click()
  expect(project.read('new.txt')).toBe('new\n')
  const review = reviewIn(app)
  await review.getByRole('tab', { name: 'Uncommitted' }).click()
  await review.getByRole('checkbox', { name: 'Include mine.txt' }).uncheck()
  model.willSay('Add new.txt')
  await button(review, 'Draft').click()
  const message = review.getByRole('textbox', { name: 'Commit message' })
  await expect(message).toHaveValue('Add new.txt')
  sh(
    `printf '#!/bin/sh\\necho not today; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
  )
  await button(review, /^Commit$/).click()
  await expect(review.getByRole('alert')).toContainText('not today')
  expect(await app.violations()).toEqual([])
  sh('rm .git/hooks/pre-commit')
  await button(review, /^Commit$/).click()
  await expect(message).toHaveValue('')
  expect(sh('git log -1 --format=%s; git status --short')).toBe('Add new.txt\n?? mine.txt\n')

  const toWorktree = async () => {
    await app.sidebar.getByRole('link', { name: /^(?!Brought).*Write it/ }).click()
    await expect(header).toContainText('(worktree)')
  }
  await toWorktree()
  await app.menu('new-conversation')
  await expect(header).toContainText(/^project(?! \(worktree).*main/)
  await toWorktree()
  await button(header, 'Remove the worktree').click()
  await expect(app.dialog).toContainText('The project has all the work')
  await button(app.dialog, /^Remove$/).click()
  await expect(app.chat).toContainText('now works in the project')
  await review.getByRole('tab', { name: 'Uncommitted' }).click()
  await expect(review).toContainText('mine.txt')
  await button(review, 'Close the review').click()
  await expect(app.tree).toContainText('mine.txt')
  await expect(app.page.getByRole('alert')).toHaveCount(0)
})

test('the header stops counting my commits once the agent has pushed them', async ({
  launch,
  model,
  project,
}) => {
  const git = (words) =>
    execFileSync(
      'git',
      ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...words.split(' ')],
      { cwd: project.root },
    )
  for (const words of [
    'init -qb main',
    'init -q --bare .git/origin',
    'remote add origin .git/origin',
    'commit -q --allow-empty -m one',
    'push -qu origin main',
    'commit -q --allow-empty -m two',
  ])
    git(words)
  const app = await launch()
  await expect(button(app.page, /^main/)).toContainText('↑1')
  model.willCall('bash', { command: 'git push' }).willSay('Pushed.')
  await app.send('Push it')
  await app.approve()
  await expect(button(app.page, /^main/)).not.toContainText('↑')
})
