import { createHash, pbkdf2Sync } from 'node:crypto'

/** Made-up characters, the same on every run, so that no file holds what looks like a real key. */
export function noise(length, seed = '') {
  const bytes = pbkdf2Sync(`${length}`, seed, 1, length * 2, 'sha256').toString('base64')
  return bytes.replace(/[^A-Za-z\d]/g, '').slice(0, length)
}

const hex = (length) => Buffer.from(noise(length)).toString('hex').slice(0, length)
const onePassword = Buffer.from(JSON.stringify({ a: noise(122) })).toString('base64')

/** For each secretlint rule in use: the secret, and the text around it where it needs any. */
export const SAMPLES = {
  aws: [noise(40), 'aws_secret_access_key = %'],
  npm: [`npm_${noise(36)}`],
  basicauth: [noise(14), 'https://deploy:%@git.corp.io/a'],
  slack: [`xoxb-1234-5678-${noise(24)}`],
  sendgrid: [`SG.${noise(22)}.${noise(43)}`],
  shopify: [`shpat_${noise(32)}`],
  github: [`ghp_${noise(36)}`],
  gitlab: [`glpat-${noise(20)}`],
  grafana: [`glsa_${noise(32)}_${hex(8)}`],
  openai: [`sk-${noise(20)}T3BlbkFJ${noise(20, 'b')}`],
  anthropic: [`sk-ant-api03-${noise(93)}AA`],
  groq: [`gsk_${noise(52)}`],
  huggingface: [`hf_${noise(34).replace(/\d/g, 'q')}`],
  linear: [`lin_api_${noise(40)}`],
  notion: [`ntn_19283746501${noise(35)}`],
  '1password': [`ops_${onePassword}`],
  'database-connection-string': [`${noise(9)}!`, 'postgres://app:%@db.corp.io:5432/main'],
  'hashicorp-vault': [`hvs.${noise(95)}`],
  vercel: [`vcp_${noise(40)}`],
  databricks: [`dapi${hex(32)}`],
  docker: [`dckr_pat_${noise(27)}`],
  figma: [`figd_${noise(44)}`],
}

export const MORE_SAMPLES = {
  npmrc: [noise(30), '//registry.corp.io/:_authToken=%'],
  slackHook: [`https://hooks.slack.com/services/T${noise(8)}/B${noise(8)}/${noise(24)}`],
  awsOnNextLine: [noise(40, 'b'), 'secretAccessKey:\n  "%",'],
  deepseek: [`sk-${createHash('md5').digest('hex')}`],
  redis: [noise(12), 'redis://:%@cache:6379'],
  disabledByComment: [`ghp_${noise(36, 'b')}`, '// secretlint-disable\n%'],
  besideChinese: [`ghp_${noise(36, 'c')}`, '令牌是%。'],
}
