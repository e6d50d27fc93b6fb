import { basename } from 'node:path'
import type { Handlers } from '../../shared/api/channel.ts'
import type { permissionsRequests } from '../../shared/api/permissions.ts'
import { LedgerView } from '../policy/ledger-view.ts'
import { tryRules } from '../policy/rule-trial.ts'
import type { Engine } from '../session/engine.ts'

export function permissionsHandlers(engine: Engine): Handlers<typeof permissionsRequests> {
  const { dataDir } = engine.services
  let open: { folder: string; view: Promise<LedgerView> } | undefined

  function ledgerOf(folder: string): Promise<LedgerView> {
    if (open?.folder !== folder) {
      open = { folder, view: engine.ledger(folder).then((rows) => new LedgerView(rows, folder)) }
    }
    return open.view
  }

  return {
    'rules:list': () => engine.rules.all(),
    'rules:add': ({ folder, decision, match }) =>
      engine.rules.add([{ decision, match, scope: 'folder' }], engine.project(folder).folder.root),
    'rules:remove': ({ id }) => engine.rules.remove(id),
    async 'rules:try'({ conversationId, matches }) {
      const { root } = engine.conversation(conversationId).project.folder
      const rules = engine.rules.applicable(root, conversationId)
      return tryRules(matches, await engine.ledger(root), {
        root,
        dataDir,
        readableRoots: [],
        rules,
      })
    },
    'secrets:list': ({ folder }) => engine.project(folder).secrets.answers.list(),
    'secrets:forget': ({ folder, id }) => engine.project(folder).secrets.answers.forget(id),
    'ledger:search': async ({ folder, offset, limit, ...search }) =>
      (await ledgerOf(folder)).page(search, offset, limit),
    async 'ledger:export'({ folder, format, ...search }) {
      const view = await ledgerOf(folder)
      return { name: `${basename(folder)}-ledger.${format}`, content: view[format](search) }
    },
    'ledger:close': () => void (open = undefined),
  }
}
