import {
  CircleCheck,
  CircleHelp,
  CircleX,
  FileDiff,
  GitCommitHorizontal,
  Globe,
  TriangleAlert,
} from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { CHECK_KINDS, checkKey } from '../../../shared/checks.ts'
import { shortHash } from '../../../shared/git-changes.ts'
import type { LineCounts } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { openReview } from '../review/open.ts'
import { useChat } from './chat-context.ts'
import { countSince, type Evidence, type Facts } from './facts.ts'
import { useSavedSince } from './use-saved-since.ts'
import './receipt.css'

const SHOWN = 5
const COUNTED_FILES = 100
const ICONS = { good: CircleCheck, bad: CircleX, stale: TriangleAlert, unknown: CircleHelp }

function EvidenceLine({ evidence, changesFiles }: { evidence: Evidence; changesFiles: boolean }) {
  const { t } = useTranslation('receipt')
  const { kind, command, folder, exitCode, isOvertaken, changedSince } = evidence
  const count = countSince(evidence)

  function verdict(): [keyof typeof ICONS, string] {
    if (exitCode === undefined) return ['unknown', t(`${kind}.unknown`)]
    if (evidence.isOnOtherFiles) return ['unknown', t('onOtherFiles', { exitCode })]
    if (isOvertaken) return ['unknown', t('overtaken')]
    const since = count > 0 ? t('changedSince', { count }) : ''
    if (exitCode !== 0) return ['bad', t(`${kind}.failed`, { exitCode }) + since]
    if (count > 0) return ['stale', t(`${kind}.stale`, { count })]
    return ['good', t(changesFiles ? `${kind}.fresh` : `${kind}.passed`)]
  }
  const [state, words] = verdict()
  const Icon = ICONS[state]
  return (
    <li data-state={state}>
      <Icon size={14} aria-hidden />
      <span title={changedSince.join('\n') || undefined}>{words}</span>
      <code className="truncate" title={folder ? `${command}\n${folder}` : command}>
        <VisibleText text={command} />
      </code>
    </li>
  )
}

const Counts = ({ added, removed }: LineCounts) => (
  <span className="receipt-counts">
    <span data-state="good">+{added}</span> <span data-state="bad">−{removed}</span>
  </span>
)

function Files({ changeIds }: { changeIds: string[] }) {
  const { t } = useTranslation('receipt')
  const { conversationId } = useChat()
  const { value } = useFetch([conversationId, changeIds], async () => {
    const view = { conversationId, scope: 'turn' as const, changeIds }
    const { files: all, gap } = await request('review:files', view)
    const own = all.filter(({ isBuilt }) => !isBuilt)
    const files = own.length > 0 ? own : all
    const counted = files.slice(0, files.length > COUNTED_FILES ? SHOWN : undefined)
    const counts = await request('review:counts', { ...view, files: counted })
    return { files, gap, counts, built: all.length - files.length }
  })
  const { files = [], counts = [], gap, built = 0 } = value ?? {}
  const sum = (side: keyof LineCounts) => counts.reduce((total, each) => total + each[side], 0)
  return (
    <>
      <li>
        <FileDiff size={14} aria-hidden />
        <strong>
          {!value
            ? t('changes')
            : gap === 'forgotten'
              ? t('forgotten')
              : t('files', { count: files.length })}
        </strong>
        {files.length > 0 && counts.length === files.length && (
          <Counts added={sum('added')} removed={sum('removed')} />
        )}
        <Button variant="ghost" onPress={() => openReview({ conversationId, changeIds })}>
          {t('review')}
        </Button>
      </li>
      {files.slice(0, SHOWN).map(({ path }, index) => (
        <li key={path} className="receipt-file">
          <code className="truncate">
            <VisibleText text={path} />
          </code>
          <Counts {...counts[index]!} />
        </li>
      ))}
      {files.length > SHOWN && (
        <li className="receipt-file">{t('more', { count: files.length - SHOWN })}</li>
      )}
      {built > 0 && <li className="receipt-file">{t('built', { count: built })}</li>}
    </>
  )
}

interface Props {
  facts: Facts
  changeIds: string[]
  isUndone: boolean
  isLatest: boolean
}

/** What a turn did, as the app saw it. */
export function Receipt({ facts, changeIds, isUndone, isLatest }: Props) {
  const { t } = useTranslation('receipt')
  const { hosts, commits, changesFiles } = facts
  const evidence = CHECK_KINDS.flatMap((kind) =>
    facts.evidence.filter(
      (each) => each.kind === kind && (changesFiles || !each.isFromEarlierTurn),
    ),
  )
  const saved = useSavedSince(isLatest && evidence.length > 0)
  if (!changesFiles && hosts.length + commits.length + evidence.length === 0) return null
  return (
    <div className="receipt" role="group" aria-label={t('label')}>
      <ul>
        {isUndone && <li data-state="unknown">{t('undone')}</li>}
        {changesFiles && <Files changeIds={changeIds} />}
        {commits.length > SHOWN && (
          <li className="receipt-file">{t('earlierCommits', { count: commits.length - SHOWN })}</li>
        )}
        {commits.slice(-SHOWN).map(({ hash, subject }) => (
          <li key={hash}>
            <GitCommitHorizontal size={14} role="img" aria-label={t('commit')} />
            <code>{shortHash(hash)}</code>
            <span className="truncate">{subject}</span>
          </li>
        ))}
        {hosts.length > 0 && (
          <li>
            <Globe size={14} aria-hidden />
            <span>{t('hosts', { hosts: hosts.join(', ') })}</span>
          </li>
        )}
        {evidence.map((each) => (
          <EvidenceLine
            key={checkKey(each)}
            evidence={{ ...each, changedSince: [...new Set([...each.changedSince, ...saved])] }}
            changesFiles={changesFiles}
          />
        ))}
        {changesFiles && !evidence.some(({ kind }) => kind === 'test') && (
          <li data-state="unknown">
            <CircleHelp size={14} aria-hidden />
            <span>{t('noTests')}</span>
          </li>
        )}
      </ul>
    </div>
  )
}
