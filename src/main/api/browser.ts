import type { browserRequests } from '../../shared/api/browser.ts'
import type { Handlers } from '../../shared/api/channel.ts'
import { UserError } from '../../shared/phrase.ts'
import type { Engine } from '../session/engine.ts'

const person = () => import('../tools/browser/person.ts')

export function browserHandlers(engine: Engine): Handlers<typeof browserRequests> {
  function browserOf({ conversationId }: { conversationId: string }) {
    const { browser } = engine.conversation(conversationId).agent
    if (!browser) throw new UserError('browser:error.none')
    return browser
  }
  const pageOf = (args: { conversationId: string }) => browserOf(args).current?.livePage

  return {
    'browser:state': (args) => browserOf(args).current?.state ?? null,
    async 'browser:go'(args) {
      const { agent, activity, project } = engine.conversation(args.conversationId)
      const { root } = project.folder
      // No call is under way, so the ledger lists this visit's hosts under a name of their own.
      if (activity === 'idle') agent.lastProcessCallId = 'browser pane:visit'
      await (await person()).visit(await browserOf(args).tab(), args.address, root)
    },
    'browser:back': (args) => pageOf(args)?.window.goBack(),
    'browser:width': async (args) => (await browserOf(args).tab()).setWidth(args.width),
    'browser:discard': (args) => browserOf(args).close(),
    'browser:frame': (args) => pageOf(args)?.window.frame(args.after) ?? null,
    'browser:input': async (args) => (await person()).enter(pageOf(args), args.input),
    'browser:element': async (args) => (await person()).inspect(pageOf(args), args.at),
    'browser:pick': async (args) => (await person()).pick(pageOf(args), args.at),
  }
}
