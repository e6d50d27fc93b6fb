import { expect, test } from '../support/app.ts'
import { button, compose, converse, expectAccessible, extendLog } from '../support/chat.ts'

const CODE = 'export const total = (a: number) => a + 1'
const REPLY = `## Findings

**注意：**问题在src/求和.ts:2里。

| File | Lines |
|---|--:|
| \`src/求和.ts\` | 2 |

\`\`\`ts
${CODE}
\`\`\`

That is all.`

/** The text of the present match, if it is where the person can see it. */
const visibleMatch = (app) =>
  app.page.evaluate(() => {
    const [range] = CSS.highlights.get('found') ?? []
    const box = range?.getBoundingClientRect()
    const seen = box && document.elementFromPoint(box.x + 2, box.y + box.height / 2)
    return seen?.contains(range.startContainer) ? range.cloneContents().textContent : null
  })

test('a streamed reply: Markdown, thinking, copying, paths, retry and fork', async ({
  app,
  model,
  project,
}) => {
  project.write('src/求和.ts', `// first line\n${CODE}\n`)
  await expect(app.chat).toContainText('What shall we work on?')
  await expectAccessible(app)
  model.will({ thinking: 'Let me ponder.', text: REPLY, chunk: 7, paceMs: 10 })
  await app.send('Look around')
  await expect(app.chat).toContainText('That is all.')
  await app.idle()
  await expect(app.chat.getByRole('cell')).toHaveText(['src/求和.ts', '2'])
  await expect(app.chat.locator('strong')).toHaveText('注意：')
  await expect(app.chat.locator('[style*=keyword]').first()).toHaveText('export')

  await expect(app.chat).not.toContainText('ponder')
  await button(app.chat, 'Thinking').click()
  await expect(app.chat).toContainText('Let me ponder.')
  await expectAccessible(app)

  await button(app.chat, 'Copy code').click()
  await expect.poll(app.clipboard).toBe(CODE)
  await button(app.chat, 'Copy the reply').click()
  await expect.poll(app.clipboard).toBe(REPLY)

  await app.menu('find')
  await app.page.getByRole('textbox', { name: 'Find in' }).fill('const total')
  await expect.poll(() => visibleMatch(app)).toBe('const total')
  await app.page.keyboard.press('Escape')
  await expect(app.composer).toBeFocused()

  await app.chat.getByRole('link', { name: 'src/求和.ts:2' }).click()
  await expect(app.page.getByText('// first line')).toBeVisible()

  model.willSay('A second opinion.')
  await button(app.chat, 'Retry').click()
  await expect(app.chat).toContainText('A second opinion.')
  await expect(app.chat).not.toContainText('Findings')
  await app.idle()

  await converse(app, model, 'And then?', 'Nothing more.')
  await button(app.chat, 'Fork from here').last().click()
  await expect(app.composer).toHaveValue('And then?')
  await expect(app.chat).toContainText('A second opinion.')
  await expect(app.chat).not.toContainText('Nothing more.')
})

test('a reply loads nothing, and its link opens in the browser', async ({ app, model }) => {
  const url = `${model.url}/bait`
  const requested = []
  app.page.on('request', (request) => requested.push(request.url()))
  await app.electron.evaluate(({ shell }) => {
    shell.openExternal = async (opened) => void (globalThis.opened = opened)
  })
  const page = app.page.url()
  model.willSay(`![chart](${url}) <img src="${url}"> [docs](${url}) [run](javascript:alert(1))`)
  await app.send('Go')
  await expect(app.chat.getByRole('link')).toHaveText(['chart', 'docs'])
  await app.idle()
  await expect(app.chat.locator('img')).toHaveCount(0)
  await app.chat.getByRole('link', { name: 'docs' }).click()
  await expect.poll(() => app.electron.evaluate(() => globalThis.opened)).toBe(url)
  expect(app.page.url()).toBe(page)
  expect(requested).not.toContain(url)
})

test('the chat follows a reply, except while the person has scrolled up', async ({
  app,
  model,
}) => {
  const text = Array.from({ length: 5000 }, (_, line) => `Paragraph ${line}.`).join('\n\n')
  model.will({ text, chunk: 30, paceMs: 20 })
  const paragraph = (number) => app.chat.getByText(`Paragraph ${number}.`)
  const drawn = () => app.chat.locator('p').count()
  const moreArrives = async () => expect.poll(drawn).toBeGreaterThan((await drawn()) + 30)
  await app.send('Go')
  await paragraph(60).waitFor()
  await expect(paragraph(0)).not.toBeInViewport()

  await app.chat.evaluate((chat) => chat.scrollBy(0, -500))
  await expect(button(app.page, 'Go to the end')).toBeVisible()
  const before = await paragraph(30).boundingBox()
  await moreArrives()
  expect(await paragraph(30).boundingBox()).toEqual(before)

  await app.chat.evaluate((chat) => chat.scrollTo(0, chat.scrollHeight))
  await moreArrives()
  await expect(app.chat.getByText('Working…')).toBeInViewport()

  await button(app.page, 'Stop').click()
  await expect(app.chat.getByText('This reply is incomplete.')).toBeInViewport()
})

test('cards show live output, the whole of a long result, and diffs both ways', async ({
  app,
  model,
  project,
}) => {
  project.write('sum.ts', 'const a = 1\nconst b = 2\nexport const sum = a - b\n')
  const command = 'echo begun$((1+1)); until [ -e go ]; do sleep 0.05; done; seq 3000'
  model.willCall('bash', { command })
  model.willCall('edit_file', { path: 'sum.ts', old_text: 'a - b', new_text: 'a + b' })
  await app.send('Fix the sum')
  await expect(app.approval).toBeVisible()
  await expectAccessible(app)
  await app.approve()
  await expect(app.chat).toContainText('begun2')
  await expect(app.chat).toContainText('Running')
  project.write('go', '')

  await expect(app.approval.locator('mark')).toHaveText(['-', '+'])
  await expectAccessible(app)
  await app.approve()
  await app.idle()
  await expect(app.chat.locator('.diff-added')).toHaveText('+export const sum = a + b')
  await button(app.chat, 'Show side by side').click()
  await expect(app.chat.locator('.diff-pair').last()).toHaveText(/a - b.*a \+ b/)
  await expectAccessible(app)
  await button(app.chat, 'Show in one column').click()
  await expect(app.chat.locator('.diff-pair')).toHaveCount(0)

  await expect(app.chat).toContainText('2999')
  await expect(app.chat).not.toContainText('1111')
  await button(app.chat, /Show all [\d,]+ characters/).click()
  await expect(app.chat).toContainText('1111')
})

test('in 2,000 messages with a 2 MB result, typing, find and a search hit work', async ({
  launch,
  model,
  dataDir,
}) => {
  const first = await launch()
  await converse(first, model, 'Hello', 'Hello to you.')
  await first.quit()
  const log = `${'a line of the log\n'.repeat(55_000)}Needle\n`.repeat(2)
  extendLog(dataDir, ({ origin }) => [
    { type: 'user', id: 'read', text: 'Read the log' },
    {
      type: 'assistant',
      origin,
      blocks: [{ type: 'call', id: 'big', name: 'read_file', arguments: '{"path":"log"}' }],
    },
    { type: 'result', callId: 'big', outcome: 'done', text: log },
    { type: 'compaction', summary: 'A log was read.' },
    ...Array.from({ length: 1000 }, (_, turn) => [
      { type: 'user', id: `${turn}`, text: `Question ${turn}.` },
      { type: 'assistant', origin, blocks: [{ type: 'text', text: `Answer ${turn}.` }] },
    ]).flat(),
  ])

  const app = await launch()
  await expect(app.chat.getByText('Answer 999.')).toBeInViewport()
  expect(await app.chat.locator('.chat-row').count()).toBeLessThan(200)
  model.will({ text: 'word '.repeat(5000), paceMs: 50 })
  await app.send('More')
  await expect(app.chat).toContainText('word word')
  await app.page.keyboard.type('typed meanwhile')
  await expect(app.composer).toHaveValue('typed meanwhile')
  await button(app.page, 'Stop').click()
  await app.idle()

  await app.menu('find')
  const find = app.page.getByRole('search', { name: 'Find in conversation' })
  await find.getByRole('textbox').fill('answer 17.')
  await expect.poll(() => visibleMatch(app)).toBe('Answer 17.')
  await expectAccessible(app)
  await find.getByRole('textbox').fill('')
  const word = await compose(app, 'needle')
  await expect(find).toContainText('1 of 2')
  await word.press('Enter')
  await word.commit('needle')
  await expect(find).toContainText('1 of 2')
  await app.page.keyboard.press('Enter')
  await expect(find).toContainText('2 of 2')
  await expect.poll(() => visibleMatch(app)).toBe('Needle')
  await app.page.keyboard.press('Escape')

  await app.page.keyboard.press('ControlOrMeta+Shift+F')
  await app.sidebar.getByRole('searchbox').fill('Question 500.')
  await app.sidebar.getByRole('link', { name: /Question 500/ }).click()
  await expect(app.chat.getByText('Question 500.')).toBeInViewport()
  await button(app.page, 'Go to the end').click()
  await expect(app.chat.getByText('This reply is incomplete.')).toBeInViewport()
})
