import { asCommandsSee } from './as-commands-see.ts'
import { askUser } from './ask-user.ts'
import { bash } from './bash.ts'
import { browser } from './browser.ts'
import { checklist } from './checklist.ts'
import { editFile } from './edit-file.ts'
import { glob } from './glob.ts'
import { grep } from './grep.ts'
import { backgroundProcess } from './process.ts'
import { readFile } from './read-file.ts'
import { task } from './task.ts'
import type { Tool } from './tool.ts'
import { webFetch } from './web-fetch.ts'
import { writeFile } from './write-file.ts'

export const builtInTools: readonly Tool[] = [
  bash,
  asCommandsSee(readFile),
  asCommandsSee(writeFile),
  asCommandsSee(editFile),
  asCommandsSee(glob, ['path', 'pattern']),
  asCommandsSee(grep, ['path', 'glob']),
  backgroundProcess,
  browser,
  webFetch,
  askUser,
  checklist,
  task,
]
