import { ChevronRight } from 'lucide-react'
import { useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { failedCheck } from '../../../shared/checks.ts'
import type { EntryOf } from '../../../shared/log.ts'
import { request } from '../../bridge.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { FileLink, pathInFolder } from '../../ui/Links.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { ChangedFiles } from '../undo/ChangedFiles.tsx'
import { commandOf, inputTextOf, isBuiltIn, lookOf, titleOfTool } from './calls.ts'
import { useIsCalmAt } from './calm.tsx'
import { useChat } from './chat-context.ts'
import type { Found } from './find.ts'
import { useOpening } from './Fold.tsx'
import { Pictures } from './Pictures.tsx'
import type { CallRow } from './rows.ts'
import { SubAgentButton } from './SubAgentButton.tsx'

const SUBJECT_LENGTH = 300
/** What these give back is for the model. The person opens it only when curious. */
const QUIET_TOOLS = new Set([
  'read_file',
  'write_file',
  'edit_file',
  'glob',
  'grep',
  'web_fetch',
  'mcp_find',
  'checklist',
  'skill',
  'task',
])

export const Output = ({ text, showsEnd }: { text: string; showsEnd?: boolean }) => (
  <div className="call-output" data-end={showsEnd || undefined} tabIndex={0}>
    <pre>{text}</pre>
  </div>
)

interface ResultProps {
  result: EntryOf<'result'>
  /** The whole text, if a search has fetched it. */
  searched: string | undefined
}

function Result({ result: { seq, text, fullLength, details }, searched }: ResultProps) {
  const { t } = useTranslation(['chat', 'receipt'])
  const { conversationId } = useChat()
  const [whole, setWhole] = useState<string>()
  if (searched !== undefined && whole === undefined) setWhole(searched)
  const exitCode = details?.exitCode
  const shown = (whole ?? text).replace(/\[exit status \d+\]$/, (said) =>
    exitCode === undefined ? said : t('call.exitLine', { exitCode }),
  )
  return (
    <>
      <Output text={shown} showsEnd={details && !details.childId} />
      {fullLength !== undefined && whole === undefined && (
        <Button
          variant="ghost"
          onPress={() =>
            void request('conversation:result', { conversationId, seq }).then(setWhole, showError)
          }
        >
          {t('call.showAll', { length: fullLength })}
        </Button>
      )}
    </>
  )
}

function Progress({ callId }: { callId: string }) {
  const { conversationId } = useChat()
  const output = useConversation(conversationId, (snapshot) => snapshot.output[callId])
  const childId = useConversation(
    conversationId,
    ({ status }) => status.running.find((one) => one.callId === callId)?.childId,
  )
  if (childId) return <SubAgentButton childId={childId} />
  return output && <Output text={output} showsEnd />
}

function OpenStatus({ isStarted }: { isStarted: boolean }) {
  const { t } = useTranslation(['chat', 'receipt'])
  const state = useConversation(useChat().ownerId, ({ status }) => {
    // The agent's question is a call that runs alone.
    if (isStarted) return status.question ? 'waiting' : 'running'
    return status.approvals.length > 0 ? 'waiting' : 'queued'
  })
  return (
    <span className="call-status" data-state={state}>
      {t(`call.state.${state ?? 'queued'}`)}
    </span>
  )
}

function Status({ row: { decision, result } }: { row: CallRow }) {
  const { t } = useTranslation(['chat', 'receipt'])
  if (!result) return <OpenStatus isStarted={decision?.isAllowed ?? false} />
  const by = decision?.isAllowed ? decision.by : undefined
  const exitCode = result.outcome === 'withheld' ? 0 : result.details?.exitCode
  const failed = failedCheck(result.details?.checks)
  return (
    <>
      {(by === 'user' || by === 'rule' || by === 'mode') && (
        <span className="call-decider">{t(`call.by.${by}`)}</span>
      )}
      <span className="call-status" data-state={exitCode || failed ? 'failed' : result.outcome}>
        {exitCode
          ? t('call.exit', { exitCode })
          : failed
            ? t(`receipt:${failed.kind}.failed`, { exitCode: failed.exitCode })
            : t(`call.state.${result.outcome}`)}
      </span>
    </>
  )
}

function Changes({
  result: { seq, changes = [] },
  showsDiff,
}: {
  result: EntryOf<'result'>
  showsDiff: boolean
}) {
  const { ownerId } = useChat()
  const isCalm = useIsCalmAt(seq)
  if (changes.length === 0) return null
  return (
    <ChangedFiles conversationId={ownerId} changes={changes} isExpanded={showsDiff && isCalm} />
  )
}

export function CallCard({ row, found }: { row: CallRow; found: Found | undefined }) {
  const { t } = useTranslation(['chat', 'receipt'])
  const { call, decision, result } = row
  const [isOpen, setIsOpen] = useOpening(found)
  const { icon: Icon, subject: proposed, isPath } = useMemo(() => lookOf(call), [call])
  const subject = commandOf(row) ?? (isPath ? pathInFolder(proposed) : proposed)
  const shortSubject = <VisibleText text={subject.slice(0, SUBJECT_LENGTH)} />
  const isDenied = result?.outcome === 'denied'
  const showsResult =
    isOpen || (!isDenied && (result?.outcome !== 'done' || !QUIET_TOOLS.has(call.name)))

  return (
    <div className="call" data-open={isOpen || undefined}>
      <div className="call-head">
        <button
          type="button"
          className="fold-title"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
        >
          <ChevronRight size={13} className="chevron" aria-hidden />
          <Icon size={14} aria-hidden />
          {isBuiltIn(call.name) ? (
            t(`call.tool.${call.name}`)
          ) : (
            <span className="truncate">{titleOfTool(call.name)}</span>
          )}
        </button>
        <code className="truncate">
          {isPath && subject ? <FileLink path={subject}>{shortSubject}</FileLink> : shortSubject}
        </code>
        <Status row={row} />
      </div>
      {isOpen && <Output text={inputTextOf(row)} />}
      {isDenied && decision?.reason && (
        <p className="call-reason">{t('call.reason', { reason: decision.reason })}</p>
      )}
      {result ? (
        showsResult && <Result result={result} searched={found?.wholeResult} />
      ) : (
        <Progress callId={call.id} />
      )}
      {result && <Pictures results={[result]} />}
      {result?.details?.childId && <SubAgentButton childId={result.details.childId} />}
      {result?.changes && <Changes result={result} showsDiff={isPath} />}
    </div>
  )
}
