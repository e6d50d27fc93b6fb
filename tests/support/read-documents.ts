import { expect } from './app.ts'
import { sampleDocument } from './documents.ts'
import { startSite } from './site.ts'

/** Has the agent use each library that the build bundles into the documents' worker. */
export async function readEveryKind({ app, model, project }) {
  const site = await startSite({ '/': '<h2>Guide</h2><p>Call <code>run()</code> first.</p>' })
  try {
    for (const path of ['report.pdf', 'spec.docx', 'orders.xlsx']) {
      project.write(path, sampleDocument(path))
      model.willCall('read_file', { path })
    }
    project.write(
      'n.ipynb',
      JSON.stringify({ cells: [{ cell_type: 'code', source: ['a = "b"'] }] }),
    )
    model.willCall('edit_file', { path: 'n.ipynb', old_text: '"b"', new_text: '"c"' })
    model.willCall('web_fetch', { url: `${site.url}/?topic=start` }).willSay('All read.')
    await app.send('Read these')
    await expect(app.approval).toContainText('n.ipynb', { timeout: 30_000 })
    await app.approve()
    await expect(app.approval).toContainText(`${site.url}/?topic=start`)
    await app.approve()
    await expect(app.chat).toContainText('All read.')
    await app.idle()
  } finally {
    site.close()
  }
  const texts = model
    .toolResults()
    .slice(-5)
    .map(({ text }) => text)
  const expected = ['第二页', '# 需求说明', '=SUM(C3:C4)', 'in cell 1', 'Call `run()` first.']
  expect(texts).toEqual(expected.map((part) => expect.stringContaining(part)))
  expect(model.requests.at(-1).raw).toContain('image/jpeg')
}
