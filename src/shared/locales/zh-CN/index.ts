import { approval } from './approval.ts'
import { browser } from './browser.ts'
import { chat } from './chat.ts'
import { check } from './check.ts'
import { common } from './common.ts'
import { asking } from './asking.ts'
import { documents } from './documents.ts'
import { conversation } from './conversation.ts'
import { desktop } from './desktop.ts'
import { environment } from './environment.ts'
import { extensions } from './extensions.ts'
import { files } from './files.ts'
import { found } from './found.ts'
import { git } from './git.ts'
import { permissions } from './permissions.ts'
import { project } from './project.ts'
import { providers } from './providers.ts'
import { receipt } from './receipt.ts'
import { review } from './review.ts'
import { secrets } from './secrets.ts'
import { setup } from './setup.ts'
import { shell } from './shell.ts'
import { thread } from './thread.ts'
import { undo } from './undo.ts'

export const zhCN = {
  approval,
  browser,
  chat,
  check,
  common,
  asking,
  documents,
  conversation,
  desktop,
  environment,
  extensions,
  files,
  found,
  git,
  permissions,
  project,
  providers,
  receipt,
  review,
  secrets,
  setup,
  shell,
  thread,
  undo,
}
