// Takes the manual's pictures from the real app: npm run screenshots
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, projectRoot, test } from '../support/app.ts'

const WORDS = {
  en: {
    lang: 'en_US.UTF-8',
    request:
      'The cart total is wrong when there is a discount. Fix it, and clear out the old reports.',
    thinking: 'The discount is a percentage, so I should see how it is applied.',
    finding: 'The discount is a percentage, but `src/cart.js:4` subtracts it as an amount.',
    next: 'Now I will remove the old reports and run the tests.',
    done: 'Fixed: a 10% discount on 200 now gives **180**. The test passes, and the three old reports are gone.',
  },
  'zh-CN': {
    lang: 'zh_CN.UTF-8',
    request: '有折扣时购物车总价不对。请修复，并清理旧报表。',
    thinking: '折扣是百分比，先看看它是怎么用的。',
    finding: '折扣是百分比，但 `src/cart.js:4` 把它当作金额减掉了。',
    next: '接下来删除旧报表并运行测试。',
    done: '已修复：200 元打九折现在是 **180** 元。测试通过，三份旧报表已删除。',
  },
}

const FILES = {
  'README.md': '# Shop\n',
  'package.json': '{ "type": "module", "scripts": { "test": "node test/cart.js" } }\n',
  'reports/2025-q3.csv': 'day,total\n2025-09-30,1840\n',
  'reports/2025-q4.csv': 'day,total\n2025-12-31,2615\n',
  'reports/2026-q1.csv': 'day,total\n2026-03-31,1970\n',
  'src/cart.js':
    'export function total(items, discount = 0) {\n  const sum = items.reduce((all, { price }) => all + price, 0)\n\n  return sum - discount\n}\n',
  'src/prices.js': 'export const currency = "EUR"\n',
  'test/cart.js':
    "import { total } from '../src/cart.js'\nconsole.log(total([{ price: 200 }], 10) === 180 ? 'ok: 1 test passed' : 'failed')\n",
}

const picture = (app, name) =>
  app.page.screenshot({ path: join(projectRoot, 'docs', 'images', `${name}.png`) })

for (const [language, words] of Object.entries(WORDS)) {
  test(`an approval, a receipt and the review (${language})`, async ({
    launch,
    model,
    project,
  }) => {
    for (const [name, content] of Object.entries(FILES)) project.write(name, content)
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid']
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) {
      execFileSync('git', [...identity, ...args], { cwd: project.root, stdio: 'ignore' })
    }
    const edit = {
      path: 'src/cart.js',
      old_text: 'sum - discount',
      new_text: 'sum * (1 - discount / 100)',
    }
    model.will(
      { thinking: words.thinking, calls: [{ name: 'read_file', input: { path: 'src/cart.js' } }] },
      { text: words.finding, calls: [{ name: 'edit_file', input: edit }] },
      {
        text: words.next,
        calls: [{ name: 'bash', input: { command: 'rm reports/*.csv && npm test' } }],
      },
      { text: words.done },
    )

    const app = await launch({ env: { LANG: words.lang }, args: ['--prompt', words.request] })
    await app.resize(1280, 900)
    await app.tree.getByText('src').click()
    await app.approve()
    await expect(app.approval).toContainText('rm reports')
    await expect(app.approval).toHaveAttribute('data-armed', 'true')
    await picture(app, `approval.${language}`)

    await app.approve()
    await app.idle()
    await app.page.emulateMedia({ colorScheme: 'dark' })
    await app.page.waitForTimeout(500)
    if (language !== 'en') return
    await expect(app.chat).toContainText('Tests passed after the last edit')
    await picture(app, 'turn')

    await app.page.emulateMedia({ colorScheme: 'light' })
    await app.chat.getByRole('button', { name: 'Open in review' }).click()
    const review = app.page.getByRole('region', { name: 'Review' })
    await expect(review).toContainText('discount / 100')
    await app.page.waitForTimeout(500)
    await picture(app, 'review')
  })
}

test('the welcome screen', async ({ launch }) => {
  const app = await launch({ folder: null, dialect: 'none' })
  await expect(app.page.getByRole('heading', { level: 1 })).toBeVisible()
  await picture(app, 'welcome')
})
