import { lazy, type MouseEvent, Suspense, useId, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type Answer, type Approval, hasChoices } from '../../../shared/approvals.ts'
import type { RuleDraft } from '../../../shared/rules.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { AutoOffer } from './AutoOffer.tsx'
import { Heading, topicOf } from './Heading.tsx'
import { Caution } from './parts.tsx'
import { QuestionDetails } from './QuestionDetails.tsx'
import { ScrollingBody } from './ScrollingBody.tsx'
import { useAnswerKeys } from './use-answer-keys.ts'
import { useRevision } from './use-revision.ts'
import './approval.css'

const RuleConfirmation = lazy(async () => ({
  default: (await import('../permissions/RuleConfirmation.tsx')).RuleConfirmation,
}))
const PreviewResult = lazy(async () => ({
  default: (await import('../undo/PreviewResult.tsx')).PreviewResult,
}))

const DOUBLE_CLICK_MS = 600
/** One that can stay at the top while the rest of the prompt scrolls. */
const SHORT_COMMAND = /^.{0,120}$/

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
  const [revision, revise] = useRevision(approval)
  const { reason = '' } = revision
  const [previewed, setPreviewed] = useState<string>()
  const [isMakingRule, setIsMakingRule] = useState(false)

  const proposed = question.kind === 'command' ? question.effect.command : undefined
  const command = revision.command ?? proposed
  const isCommandChanged = command !== proposed
  const isPartial = revision.writes?.some(({ isLeftOut }) => isLeftOut)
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
    if (!isEmptied) send({ action: 'approve', ...revision, rules })
  }

  const deny = () => send({ action: 'deny', reason })
  const partialText = (callId: string, hunks: number[]) =>
    request('approval:partial-text', { conversationId, approvalId: approval.id, callId, hunks })
  const isArmed = useAnswerKeys(dialog, { onApprove: approve, onDeny: deny })

  /** The second half of a double click on the last prompt must not answer this one. */
  function noteClick({ detail }: MouseEvent) {
    const now = performance.now()
    strayClickAt.current = detail > 1 && now - shownAt < DOUBLE_CLICK_MS ? now : -Infinity
  }

  const autoOffer = approval.offersAuto && !hasChoices({ revision }) && (
    <AutoOffer conversationId={conversationId} />
  )
  // In a low window, what is being approved gets the room, and the offer scrolls with it.
  const isLow = window.innerHeight < 760

  const takesReason = !['secret', 'servers', 'hooks', 'host', 'spending'].includes(question.kind)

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
        data-short={command !== undefined && SHORT_COMMAND.test(command)}
        onMouseDownCapture={noteClick}
      >
        <Heading id={titleId} approval={approval} />
        {question.kind === 'command' && question.effect.claim && !isCommandChanged && (
          <p className="approval-claim" title={question.effect.claim}>
            <span>{t('claim')}</span> <VisibleText text={question.effect.claim} />
          </p>
        )}
        <ScrollingBody>
          {[...new Set(cautions.map(say))].map((words) => (
            <Caution key={words}>
              <VisibleText text={words} />
            </Caution>
          ))}
          <QuestionDetails
            question={question}
            revision={revision}
            onRevise={revise}
            partialText={partialText}
          />
          {approval.whyNoRule && !isCommandChanged && (
            <p className="approval-note">
              <VisibleText text={say(approval.whyNoRule)} />
            </p>
          )}
          {isLow && autoOffer}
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
          {!isLow && autoOffer}
          {takesReason && (
            <TextField
              label={t('reason')}
              placeholder={t(isPartial ? 'leftOutHint' : 'reasonHint')}
              data-reason
              isLabelHidden
              value={reason}
              onChange={(text) => revise({ reason: text })}
              onSubmit={() => reason.trim() && !isPartial && deny()}
            />
          )}
          <div className="approval-actions">
            {question.kind === 'command' && question.canEdit && revision.command === undefined && (
              <Button variant="ghost" onPress={() => revise({ command })}>
                {t('edit')}
              </Button>
            )}
            {question.kind === 'command' && question.canPreview && (
              <Button variant="ghost" isDisabled={isEmptied} onPress={() => setPreviewed(command)}>
                {t('preview')}
              </Button>
            )}
            {question.kind === 'write' && question.writes.length > 1 && (
              <Button variant="ghost" onPress={() => send({ action: 'one-by-one', ...revision })}>
                {t('oneByOne')}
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
