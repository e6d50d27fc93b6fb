// What the app itself restates after a compaction, so that none of it rests on the summary.
import { join } from 'node:path'
import type { Entry } from '../../shared/log.ts'
import { clip, shorten } from '../../shared/text.ts'
import { replaceFile } from '../files/replace-file.ts'
import { type Briefing, tokensOf } from '../log/history.ts'
import type { Agent } from './agent.ts'

/** A shorter piece of a message says too little to be worth its place. */
const MIN_PIECE_TOKENS = 60
const MAX_LISTED_FILES = 100
const COMMAND_LENGTH = 200

/** The largest size such that the sizes, each cut to it, fit the room. */
function fairShare(sizes: number[], room: number): number {
  let left = room
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index)
    if (size > share) return share
    left -= size
  }
  return Infinity
}

/** The texts within the room. The longest are cut first; of too many, the first and the latest stay. */
export function fitted(texts: string[], room: number): string[] {
  const most = Math.max(2, Math.floor(room / MIN_PIECE_TOKENS))
  const total = texts.reduce((sum, text) => sum + tokensOf(text), 0)
  const kept = total > room ? texts.toSpliced(1, Math.max(0, texts.length - most)) : texts
  const share = Math.max(MIN_PIECE_TOKENS, fairShare(kept.map(tokensOf), room))
  return kept.map((text) => clip(text, Math.floor((text.length * share) / tokensOf(text))))
}

function changedFiles(branch: readonly Entry[]): string[] {
  const summaries = branch.flatMap((entry) => ('changes' in entry ? (entry.changes ?? []) : []))
  const paths = [
    ...new Set(summaries.flatMap(({ files }) => files.map(({ path }) => path)).reverse()),
  ]
  const more = paths.length - MAX_LISTED_FILES
  return [...paths.slice(0, MAX_LISTED_FILES), ...(more > 0 ? [`and ${more} more`] : [])]
}

function presentState({ transcript, shell, project }: Agent): string[] {
  const { checklist } = transcript.history
  const { cwd } = shell.place('sandboxed')
  const files = changedFiles(transcript.log.branch)
  const processes = shell
    .processes()
    .filter(({ isRunning }) => isRunning)
    .map(({ id, command }) => `- ${id}: ${shorten(command, COMMAND_LENGTH)}`)
  return [
    checklist && `Your checklist:\n${checklist}`,
    processes.length > 0 && `Background processes that still run:\n${processes.join('\n')}`,
    cwd !== project.folder.root && `The shell's directory: ${cwd}`,
    files.length > 0 && `Files changed so far, latest first: ${files.join(', ')}`,
  ].filter((part) => typeof part === 'string')
}

/** `room` is in tokens. What does not fit is saved whole where the model can read it. */
export function carriedOver(agent: Agent, room: number): string {
  const { briefings } = agent.transcript.history
  const textsOf = (kind: Briefing['kind']): string[] => [
    ...new Set(briefings.filter((each) => each.kind === kind).map(({ text }) => text)),
  ]
  const size = (texts: string[]): number => tokensOf(texts.join(''))
  const [requests, material] = [textsOf('request'), textsOf('material')]

  const state = fitted(presentState(agent), room / 3)
  const left = room - size(state)
  // The person's own words come first: skills and attachments get a third, or what those leave.
  const keptRequests = fitted(requests, left - Math.min(size(material), left / 3))
  const keptMaterial = fitted(material, left - size(keptRequests))

  const whole = [...requests, ...material].join('\n\n')
  const isCut = [...keptRequests, ...keptMaterial].join('\n\n') !== whole
  const path = join(agent.shell.outputDir, 'requests.txt')
  if (isCut) replaceFile(path, whole)
  return [
    ...(requests.length > 0
      ? ["The user's messages, oldest first. Go on with the last if it is unfinished:"]
      : []),
    ...keptRequests.map((text) => `<message>\n${text}\n</message>`),
    ...keptMaterial,
    ...(isCut ? [`Some of the above is cut. All of it is in ${path}`] : []),
    ...state,
  ].join('\n\n')
}
