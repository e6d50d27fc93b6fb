import type { Handlers } from '../../shared/api/channel.ts'
import type { conversationRequests } from '../../shared/api/conversation.ts'
import { UserError } from '../../shared/phrase.ts'
import type { Conversation } from '../session/conversation.ts'
import { asJson, asMarkdown } from '../log/export.ts'
import type { Engine } from '../session/engine.ts'

type InConversation = { conversationId: string }

export function conversationHandlers(engine: Engine): Handlers<typeof conversationRequests> {
  const { providers, emit, translate } = engine.services
  let hasListed = false
  const viewed = ({ conversationId }: InConversation): Conversation =>
    engine.conversation(conversationId)

  /** Only its parent directs a sub-agent. */
  function directed(args: InConversation): Conversation {
    const conversation = viewed(args)
    if (conversation.transcript.files.about.parent) throw new UserError('conversation:subAgent')
    return conversation
  }

  return {
    'conversations:list'() {
      const listed = engine.list()
      if (!hasListed) for (const words of engine.store.problems) emit('engine:problem', words)
      hasListed = true
      return listed
    },
    'conversations:search': ({ query }) => engine.search(query),
    'conversation:create'({ folder, inWorktree, reusesEmpty }) {
      if (inWorktree) return engine.startInWorktree(folder)
      const empty =
        reusesEmpty &&
        engine.store.all().find((files) => files.about.folder === folder && files.isUntouched)
      return empty ? empty.summary('idle') : engine.start(folder, { isNew: true })
    },
    'folder:open': ({ folder }) => engine.start(folder, {}),
    'conversation:open': (args) => viewed(args).snapshot(),
    'conversation:rename': ({ conversationId, title }) => engine.rename(conversationId, title),
    'conversation:delete': ({ conversationId }) => engine.delete(conversationId),
    'conversation:fork': (args) => engine.fork(directed(args).id, args.seq),
    'conversation:export'(args) {
      const { transcript, summary } = viewed(args)
      const name = summary.title.trim() || 'Countersign'
      return args.format === 'json'
        ? { name: `${name}.json`, content: asJson(transcript) }
        : { name: `${name}.md`, content: asMarkdown(transcript, translate) }
    },
    'conversation:draft'(args) {
      viewed(args).transcript.files.draft = args.text
    },
    async 'conversation:configure'({ conversationId, ...settings }) {
      await directed({ conversationId }).configure(settings)
      if (settings.model) providers.remember(settings.model)
    },
    'conversation:compact': (args) => directed(args).compact(args.focus),
    'conversation:rewind': (args) => directed(args).rewind(args.seq),
    'conversation:result'(args) {
      const entry = viewed(args)
        .branch()
        .find(({ seq }) => seq === args.seq)
      if (entry?.type !== 'result') throw new UserError('conversation:messageMissing')
      return entry.text
    },
    'conversation:image'(args) {
      const image = viewed(args).transcript.files.loadImage(args)
      if (!image) throw new UserError('conversation:imageMissing')
      return image
    },
    'turn:send': (args) => directed(args).send(args),
    'turn:withdraw': (args) => directed(args).transcript.withdraw(args.messageId),
    'turn:stop': (args) => viewed(args).stop(),
    'turn:retry': (args) => directed(args).retry(),
    'turn:restore-reply': (args) => directed(args).restoreReply(args.seq),
    'spending:limit': () => engine.services.spendingLimit.perTurn,
    'spending:set-limit': ({ perTurn }) => void (engine.services.spendingLimit.perTurn = perTurn),
    'plan:accept': (args) => directed(args).acceptPlan(args.plan, args.mode),
    'approval:answer': (args) => directed(args).controls.answer(args.approvalId, args.answer),
    'sandbox:status': () => engine.sandbox.status(),
    'process:log': (args) => viewed(args).processLog(args.processId),
    'process:stop': (args) => viewed(args).stopProcess(args.processId),
  }
}
