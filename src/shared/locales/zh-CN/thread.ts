import type { thread as english } from '../en/thread.ts'

export const thread: typeof english = {
  contextTooSmall:
    '已暂停：摘要已无法腾出空间。刚做完摘要，一次请求仍占用 {{tokens, number}} 个 token，而该模型的上下文只有 {{context, number}} 个。请换用上下文更大的模型、在设置中更正其大小，或精简指令和工具。点“重试”将继续，且不再自动摘要。',
  earlierReply: '之前的回复',
  imageNotSent: '{{model}} 不支持图片，看不到这张图。如需发送，请换一个模型。',
  imageLeftOut: '{{model}} 不支持图片，因此没有看到你的图片。',
  imageRefused: '服务商拒收了图片，已去掉图片重新发送。',
  pruned_one: '为腾出空间，模型不再看到 1 条较早的结果。',
  pruned_other: '为腾出空间，模型不再看到 {{count}} 条较早的结果。',
  replyGone: '那条回复之后，对话已有新的进展。',
  spending: {
    title: '花费',
    question: '本轮已花费 ${{spent}}，你设定的单轮上限是 ${{limit}}。批准后可再花费 ${{limit}}。',
    paused: '已达花费上限并暂停，本轮花费 ${{spent}}。点“重试”可继续。',
    noPrice: '该模型价格未知，花费上限无法统计它。请在“设置 → 服务商”中填写价格。',
    label: '单轮花费上限（美元）',
    help: '达到该金额时，智能体会暂停并询问。留空表示不限。',
    invalid: '请输入大于零的金额，例如 2.50。',
  },
  summaryFailed: '模型没有给出完整的摘要。没有任何内容丢失：工作会带着完整历史继续，稍后再试。',
  useReply: '采用这条回复',
}
