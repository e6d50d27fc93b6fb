import type { Handlers } from '../../shared/api/channel.ts'
import type { conversationRequests } from '../../shared/api/conversation.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import type { Conversation } from '../session/conversation.ts'
import { asJson, asMarkdown } from '../log/export.ts'
import type { Services } from './services.ts'

type InConversation = { conversationId: string }

export function conversationHandlers(services: Services): Handlers<typeof conversationRequests> {
  const { engine, providers, emit } = services
  let hasListed = false
  const translate = services.translate.bind(services)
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
      if (!hasListed) for (const words of engine.store.problems) emit('desktop:problem', words)
      hasListed = true
      return listed
    },
    'conversations:search': ({ query }) => engine.search(query),
    'conversation:create': ({ folder, inWorktree }) =>
      inWorktree ? engine.startInWorktree(folder) : engine.start(folder, { isNew: true }),
    'conversation:open': (args) => viewed(args).snapshot(),
    'conversation:rename': ({ conversationId, title }) => engine.rename(conversationId, title),
    'conversation:delete': ({ conversationId }) => engine.delete(conversationId),
    'conversation:fork': (args) => engine.fork(directed(args).id, args.seq),
    'conversation:export'(args) {
      const { transcript, summary } = viewed(args)
      const name = summary.title.replaceAll(/[\\/:*?"<>|\p{Cc}]/gu, ' ').trim() || 'Countersign'
      return args.format === 'json'
        ? services.saveAs(`${name}.json`, asJson(transcript))
        : services.saveAs(`${name}.md`, asMarkdown(transcript, translate))
    },
    'conversation:draft'(args) {
      viewed(args).transcript.files.draft = args.text
    },
    async 'conversation:configure'({ conversationId, ...settings }) {
      await directed({ conversationId }).configure(settings)
      if (settings.model) providers.remember(settings.model)
    },
    'conversation:compact': (args) => directed(args).compact(),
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
    async 'plan:accept'(args) {
      const conversation = directed(args)
      await conversation.configure({ mode: args.mode })
      await conversation.send({
        text: `${translate(phrase('conversation:carryOutPlan'))}\n\n${args.plan}`,
      })
    },
    'approval:answer': (args) => directed(args).controls.answer(args.approvalId, args.answer),
    'sandbox:status': () => engine.sandbox.status(),
    'process:stop': (args) => viewed(args).stopProcess(args.processId),
  }
}
