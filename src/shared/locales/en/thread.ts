export const thread = {
  contextTooSmall:
    'Paused: summaries no longer make room. Right after one, a request still takes {{tokens, number}} of this model’s {{context, number}} tokens. Choose a model with a larger context, correct its size in Settings, or shorten the instructions and tools. Retry goes on without more summaries.',
  earlierReply: 'Earlier reply',
  imageNotSent:
    '{{model}} takes no images, so it will not see this one. Choose another model to send it.',
  imageLeftOut: '{{model}} takes no images, so it was not shown yours.',
  imageRefused: 'The provider refused an image, so the request was sent again without it.',
  pruned_one: 'To make room, the model no longer sees one old result.',
  pruned_other: 'To make room, the model no longer sees {{count}} old results.',
  replyGone: 'The conversation has moved on since that reply.',
  spending: {
    title: 'Spending',
    question:
      'This turn has cost ${{spent}}, and your limit for one turn is ${{limit}}. Approve to allow another ${{limit}}.',
    paused: 'Paused at your spending limit, after ${{spent}}. Retry to let it go on.',
    noPrice:
      'This model has no known price, so your spending limit cannot count it. Enter its price in Settings → Providers.',
    label: 'Spending limit for one turn, in US dollars',
    help: 'At this cost the agent pauses and asks. Leave it empty for no limit.',
    invalid: 'Enter an amount above zero, such as 2.50.',
  },
  summaryFailed:
    'The model gave no whole summary. Nothing was lost: the work goes on with the full history, and it will be asked again.',
  useReply: 'Use this reply',
}
