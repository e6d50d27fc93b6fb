import { basename } from 'node:path'
import { expect, test } from '../support/app.ts'

test('a Chinese sentence is changed after Y, and read back', async ({ app, model, project }) => {
  project.write('test_words', '我是小明，来自三年二班。')
  model.willCall('edit_file', { path: 'test_words', old_text: '我是小明', new_text: '我是小郭' })
  model.willCall('read_file', { path: 'test_words' })
  model.willSay('改好了。')

  await app.send('把小明改成小郭')
  await expect(app.approval).toContainText('test_words')
  await expect(app.approval).toContainText('我是小郭，来自三年二班。')
  expect(project.read('test_words')).toBe('我是小明，来自三年二班。')
  await app.answerByKey('y')

  await expect(app.chat).toContainText('改好了。')
  expect(project.read('test_words')).toBe('我是小郭，来自三年二班。')
  expect(model.lastToolResult()).toContain('我是小郭，来自三年二班。')
})

test('a reasoning model runs pwd and writes a poem, which appears in the tree', async ({
  launch,
  model,
  project,
  home,
}) => {
  const poem = '朝起赶地铁\n暮归伴月光\n'
  const path = project.path('牛马.md')
  model.will({ thinking: '先看看在哪里。', calls: [{ name: 'bash', input: { command: 'pwd' } }] })
  model.will({
    thinking: '写诗。',
    calls: [{ name: 'write_file', input: { path, content: poem } }],
  })
  model.will({ thinking: '读回来。', calls: [{ name: 'read_file', input: { path } }] })
  model.willSay('写好了。')

  const app = await launch({ dialect: 'chat', env: { TMPDIR: home } })
  await app.send('写一首诗')
  await expect(app.approval).toContainText(project.root)
  await app.answerByKey('y')
  await expect(app.approval).toContainText('暮归伴月光')
  await app.answerByKey('y')

  await expect(app.chat).toContainText('写好了。')
  await expect(app.tree).toContainText('牛马.md')
  expect(project.read('牛马.md')).toBe(poem)
  // Git Bash spells the start of a path in its own way.
  expect(model.toolResults()[0].text).toContain(`/${basename(home)}/project`)
  expect(model.lastToolResult()).toContain('暮归伴月光')
  const reasoning = model.requests
    .at(-1)
    .body.messages.flatMap((message) => message.reasoning_content ?? [])
  expect(reasoning).toEqual(['先看看在哪里。', '写诗。', '读回来。'])
})

test('N with a reason runs nothing, and the model gets the reason', async ({
  app,
  model,
  project,
}) => {
  model.willCall('bash', { command: 'touch made' })
  model.willSay('Understood.')

  await app.send('Make a file')
  await app.approval
    .getByRole('textbox', { name: 'Reason' })
    .pressSequentially('not yet, any day but today')
  await app.page.keyboard.press('Tab')
  await app.answerByKey('n')

  await expect(app.chat).toContainText('Understood.')
  expect(project.has('made')).toBe(false)
  expect(model.lastToolResult()).toContain('not yet, any day but today')
})

test('the conversation is there again after a restart', async ({ launch, model }) => {
  model.willSay('Forty-two.')
  const first = await launch({ args: ['--prompt', 'What is the answer?'] })
  await expect(first.chat).toContainText('Forty-two.')
  await first.quit()

  const second = await launch()
  await expect(second.chat).toContainText('What is the answer?')
  await expect(second.chat).toContainText('Forty-two.')
})
