import { join } from 'node:path'
import { createInstance } from 'i18next'
import { expect, test } from 'vitest'
import { ACTIVITIES } from '../../../src/main/policy/command/programs.ts'
import { explainCommand } from '../../../src/main/policy/explain.ts'
import { i18nOptions, resources } from '../../../src/shared/locales/index.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { commandIn } from './support.ts'

const FILES = {
  'a.log': 'x'.repeat(1024),
  'b.log': 'x'.repeat(512),
  '.c.log': 'x',
  'src/a.log': 'xyz',
  'src/deep/中 (1).ts': 'xy',
}

async function explain(line, language = 'en') {
  const root = tempFolder(FILES)
  const i18n = createInstance()
  await i18n.init(i18nOptions(language))
  const { parts, destroys } = await explainCommand(commandIn(root, line), root)
  const consequences = parts.flatMap((part) => part.consequences)
  return {
    root,
    parts,
    destroys,
    kinds: consequences.map(({ kind }) => kind),
    said: consequences.map(({ words }) => i18n.t(words.key, words.params)),
  }
}

test.each([
  ['rm *.log', 'Deletes *.log: 2 files, 1.5 KB'],
  ['rm -r src src/deep', 'Deletes src, src/deep: 2 files, 5 B'],
  ['cd src && rm *.log', 'Deletes *.log: 1 file, 3 B'],
  ['(cd src); rm *.log', 'Deletes *.log: 2 files, 1.5 KB'],
  ['rm src/*/*" (1)".ts', 'Deletes src/*/* (1).ts: 1 file, 2 B'],
  ['rm [!a].log', 'Deletes [!a].log: 1 file, 512 B'],
  ['rm -r */', 'Deletes */: 2 files, 5 B'],
  ['rm {a,b}.log', 'Deletes a.log, b.log: 2 files, 1.5 KB'],
  ["rm '*.log'", 'Deletes *.log, which matches nothing now'],
  ['rm $A', 'Deletes $A; which files that means is known only when it runs'],
  ['cd $A && rm *.log', 'Deletes *.log; which files that means is known only when it runs'],
  [
    'A=a.log; for A; do rm $A; done',
    'Deletes $A; which files that means is known only when it runs',
  ],
  ['A=a.log; read A; rm $A', 'Deletes $A; which files that means is known only when it runs'],
  ['head -n 5 a.log', 'Reads a.log'],
  ['echo a > a.log', 'Overwrites a.log'],
  ['echo a > new', 'Writes new'],
  ['sed -i s/a/b/ a.log', 'Changes a.log'],
  ['curl https://me@example.com/a', 'Connects to example.com, and may send data'],
  ['./build.sh', 'Runs a program whose effects are unknown: ./build.sh'],
])('%s', async (line, sentence) => {
  expect((await explain(line)).said).toContain(sentence)
})

test('speaks Chinese, and has a sentence for every activity', async () => {
  expect((await explain('rm *.log', 'zh-CN')).said).toEqual(['删除 *.log：2 个文件，共 1.5 KB'])
  expect(Object.keys(resources.en.permissions.does)).toEqual(
    expect.arrayContaining(Object.keys(ACTIVITIES)),
  )
})

test('explains each part, inside wrappers too, and lists what is destroyed', async () => {
  const { parts, destroys, root } = await explain(
    'git status && bash -c "rm b.log" | cp a.log src; git push -f',
  )
  expect(parts.map(({ source, consequences }) => [source, consequences.at(-1).kind])).toEqual([
    ['git status', 'reads'],
    ['rm b.log', 'deletes'],
    ['cp a.log src', 'writes'],
    ['git push -f', 'irreversible'],
  ])
  expect(destroys).toEqual([join(root, 'b.log'), join(root, 'src', 'a.log')])
})

test.each([
  './echo a',
  'PATH=. ls',
  'echo $(mystery)',
  'git -c core.pager=mystery log',
  'git diff --ext-diff',
  'find . -exec mystery {} +',
  "sed 'e mystery' a.log",
  "sed 's/a/b/w out' a.log",
  'rg --pre mystery a',
  'cat a.log | sh',
  'bash a.sh',
  'eval "$A"',
  'npm test',
  'echo "a',
  'printf -v PATH .',
  'echo $((A))',
  'echo $((1+1))$((A))',
  'echo $((A + $((1))))',
  'echo ${A@P}',
  'bash --rcfile a -ic ls',
])('%s is not passed off as harmless', async (line) => {
  expect((await explain(line)).kinds).toContain('unknown')
})

test('a part is called harmless or unknown, never both', async () => {
  expect((await explain('echo begun$((1+1))')).said).toEqual(['Prints text'])
  expect((await explain('echo $((A+1))')).kinds).toEqual(['unknown'])
})

test('a count that was cut short says so', async () => {
  const modules = join(import.meta.dirname, '../../../node_modules')
  const { parts } = await explainCommand(commandIn(modules, 'rm -r ./*'), modules)
  expect(parts[0].consequences[0].words.key).toBe('permissions:does.deletesAtLeast')
})

test('a dry push is not said to send or destroy commits', async () => {
  expect((await explain('git push --force --dry-run')).said.join()).not.toMatch(/commits|remote/)
  expect((await explain('git push --force -o --dry-run')).kinds).toContain('irreversible')
})
