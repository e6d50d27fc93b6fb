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
