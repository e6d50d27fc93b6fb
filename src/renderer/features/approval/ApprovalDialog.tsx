import { lazy, type MouseEvent, Suspense, useId, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Answer, Approval } from '../../../shared/approvals.ts'
import type { RuleDraft } from '../../../shared/rules.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { Heading, topicOf } from './Heading.tsx'
import { Caution } from './parts.tsx'
import { QuestionDetails, type Revision } from './QuestionDetails.tsx'
import { ScrollingBody } from './ScrollingBody.tsx'
import { useAnswerKeys } from './use-answer-keys.ts'
import './approval.css'

const RuleConfirmation = lazy(async () => ({
  default: (await import('../permissions/RuleConfirmation.tsx')).RuleConfirmation,
}))
const PreviewResult = lazy(async () => ({
  default: (await import('../undo/PreviewResult.tsx')).PreviewResult,
}))

const DOUBLE_CLICK_MS = 600

interface Props {
  conversationId: string
  approval: Approval
}

/** One question. Render it with the approval's id as its key, so that nothing carries over. */
export function ApprovalDialog({ conversationId, approval }: Props) {
  const { t } = useTranslation('approval')
  const { question, cautions, suggestions } = approval
  const titleId = useId()
  const dialog = useRef<HTMLDivElement>(null)
  const isAnswered = useRef(false)
  const strayClickAt = useRef(-Infinity)
  const [shownAt] = useState(() => performance.now())
  const [reason, setReason] = useState('')
  const [revision, setRevision] = useState<Revision>({})
  const [previewed, setPreviewed] = useState<string>()
  const [isMakingRule, setIsMakingRule] = useState(false)

  const proposed = question.kind === 'command' ? question.effect.command : undefined
  const command = revision.command ?? proposed
  const isCommandChanged = command !== proposed
  const isEmptied = command?.trim() === ''

  function send(answer: Answer) {
    if (isAnswered.current || performance.now() - strayClickAt.current < DOUBLE_CLICK_MS) return
    isAnswered.current = true
    request('approval:answer', { conversationId, approvalId: approval.id, answer }).catch(
      (error) => {
        isAnswered.current = false
        showError(error)
      },
    )
  }

  function approve(rules?: RuleDraft[]) {
    if (isEmptied) return
    send({
      action: 'approve',
      command: isCommandChanged ? command : undefined,
      writes: revision.writes,
      rules,
    })
  }

  const deny = () => send({ action: 'deny', reason: reason.trim() || undefined })
  const isArmed = useAnswerKeys(dialog, { onApprove: approve, onDeny: deny })

  /** The second half of a double click on the last prompt must not answer this one. */
  function noteClick({ detail }: MouseEvent) {
    const now = performance.now()
    strayClickAt.current = detail > 1 && now - shownAt < DOUBLE_CLICK_MS ? now : -Infinity
  }

  const takesReason =
    question.kind !== 'secret' && question.kind !== 'servers' && question.kind !== 'host'

  return (
    <div className="approval-scrim">
      <div
        ref={dialog}
        role="alertdialog"
        aria-modal
        aria-labelledby={titleId}
        tabIndex={-1}
        className="approval"
        data-topic={topicOf(question)}
        data-armed={isArmed}
        onMouseDownCapture={noteClick}
      >
        <Heading id={titleId} approval={approval} />
        <ScrollingBody>
          {[...new Set(cautions.map(say))].map((words) => (
            <Caution key={words}>
              <VisibleText text={words} />
            </Caution>
          ))}
          <QuestionDetails question={question} revision={revision} onRevise={setRevision} />
          {approval.whyNoRule && !isCommandChanged && (
            <p className="approval-note">
              <VisibleText text={say(approval.whyNoRule)} />
            </p>
          )}
          <Suspense>
            {previewed !== undefined && previewed === command && (
              <PreviewResult
                key={previewed}
                conversationId={conversationId}
                approvalId={approval.id}
                command={previewed}
              />
            )}
            {isMakingRule && !isCommandChanged && (
              <RuleConfirmation
                conversationId={conversationId}
                suggestions={suggestions}
                narrower={approval.narrower}
                onSave={approve}
                onCancel={() => setIsMakingRule(false)}
              />
            )}
          </Suspense>
        </ScrollingBody>

        <div className="approval-footer">
          {takesReason && (
            <TextField
              label={t('reason')}
              placeholder={t('reasonHint')}
              isLabelHidden
              value={reason}
              onChange={setReason}
              onSubmit={() => reason.trim() && deny()}
            />
          )}
          <div className="approval-actions">
            {question.kind === 'command' && question.canEdit && revision.command === undefined && (
              <Button variant="ghost" onPress={() => setRevision({ command })}>
                {t('edit')}
              </Button>
            )}
            {question.kind === 'command' && question.canPreview && (
              <Button variant="ghost" isDisabled={isEmptied} onPress={() => setPreviewed(command)}>
                {t('preview')}
              </Button>
            )}
            {question.kind === 'write' && question.following > 0 && (
              <Button variant="ghost" onPress={() => send({ action: 'review-together' })}>
                {t('reviewTogether', { total: question.following + 1 })}
              </Button>
            )}
            {suggestions.length > 0 && !isCommandChanged && (
              <Button variant="ghost" onPress={() => setIsMakingRule(true)}>
                {t('always')}
              </Button>
            )}
            {question.kind === 'secret' && (
              <Button variant="ghost" onPress={() => send({ action: 'approve', unmasked: true })}>
                {t('sendUnmasked')}
              </Button>
            )}
            <span className="approval-answers">
              <Button onPress={deny}>
                {question.kind === 'secret' ? t('withhold') : t('deny')}
                <kbd aria-hidden>N</kbd>
              </Button>
              <Button
                variant={topicOf(question) === 'outside' ? 'danger' : 'primary'}
                isDisabled={isEmptied}
                onPress={() => approve()}
              >
                {question.kind === 'secret' ? t('sendMasked') : t('approve')}
                <kbd aria-hidden>Y</kbd>
              </Button>
            </span>
          </div>
        </div>
      </div>
    </div>
  )
}
