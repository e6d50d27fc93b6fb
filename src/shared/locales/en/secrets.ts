export const secrets = {
  inFile_one: '{{source}} holds what looks like a secret.',
  inFile_other: '{{source}} holds what look like {{count}} secrets.',
  inMessage_one: 'Your message holds what looks like a secret.',
  inMessage_other: 'Your message holds what look like {{count}} secrets.',
  messageNote:
    'Masked, the model sees a placeholder, which it can still write to a .env file. If you deny, the message is not sent.',
  messageMasked: 'The provider got your message with a placeholder for each secret.',
  messageWithheld: 'Your message was not sent, because it holds a secret.',
  encoding: 'Encoding: {{name}}',
}
