import { ArrowUpFromLine, GitPullRequest, Sparkles } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type Phrase, phraseOf } from '../../../shared/phrase.ts'
import type { BranchStatus, ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { showError, showToast } from '../../ui/Toasts.tsx'
import { changeNotes, useNotes } from './notes.ts'
import { refreshReview } from './use-refresh.ts'

type Step = 'drafting' | 'committing' | 'pushing' | 'opening'

interface CommitBarProps {
  conversationId: string
  branch: BranchStatus
  files: ReviewFile[]
  unshown: string[]
}

export function CommitBar({ conversationId, branch, files, unshown }: CommitBarProps) {
  const { t } = useTranslation(['review', 'common'])
  const message = useNotes(conversationId, (notes) => notes.commitMessage)
  const write = (commitMessage: string) => changeNotes(conversationId, () => ({ commitMessage }))
  const [step, setStep] = useState<Step>()
  const [problem, setProblem] = useState<Phrase>()
  const { name, head, remote, isPushed, mergesInto } = branch
  const canCommit = files.length > 0 && message.trim() !== ''

  function run(next: Step, work: () => Promise<void>) {
    if (step) return
    setStep(next)
    setProblem(undefined)
    void work()
      .catch((error) => setProblem(phraseOf(error)))
      .finally(() => {
        setStep(undefined)
        refreshReview()
      })
  }
  const draft = () =>
    run('drafting', async () => write(await request('git:draft', { conversationId, files })))
  const commit = () =>
    run('committing', async () => {
      await request('git:commit', { conversationId, files, message })
      write('')
    })
  const push = () =>
    run('pushing', async () => {
      await request('git:push', { conversationId })
      showToast(t('git.pushed', { name, remote }))
    })
  const openPullRequest = () =>
    run('opening', async () => {
      const url = await request('git:pull-request', { conversationId })
      await request('desktop:open-link', { url })
    })
  const cancel = () => void request('turn:stop', { conversationId }).catch(showError)

  return (
    <div className="review-foot">
      {unshown.length > 0 && (
        <p className="review-note review-unshown">
          {t('git.unshown', { files: unshown.join(', ') })}
        </p>
      )}
      {problem && (
        <pre role="alert" tabIndex={0} className="review-problem">
          {say(problem)}
        </pre>
      )}
      <div className="review-bar">
        <textarea
          className="field-input"
          aria-label={t('git.message')}
          placeholder={t('git.message')}
          value={message}
          readOnly={step === 'drafting' || step === 'committing'}
          onChange={(event) => write(event.target.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) =>
            key === 'Enter' && (ctrlKey || metaKey) && canCommit && commit()
          }
        />
      </div>
      <div className="review-bar review-actions">
        <Button variant="ghost" isDisabled={files.length === 0} onPress={draft}>
          <Sparkles size={14} aria-hidden />
          {t('git.draft')}
        </Button>
        <span className="review-space" aria-live="polite">
          {step ? t(`git.${step}`) : files.length > 0 && t('git.chosen', { count: files.length })}
        </span>
        {step && <Button onPress={cancel}>{t('common:cancel')}</Button>}
        {name && head && remote && !isPushed && (
          <Button title={t('git.pushTo', { name, remote })} onPress={push}>
            <ArrowUpFromLine size={14} aria-hidden />
            {t('git.push')}
          </Button>
        )}
        {isPushed && mergesInto && (
          <Button title={`${name} → ${mergesInto}`} onPress={openPullRequest}>
            <GitPullRequest size={14} aria-hidden />
            {t('git.pullRequest')}
          </Button>
        )}
        <Button variant="primary" isDisabled={!canCommit} onPress={commit}>
          {t('git.commit')}
        </Button>
      </div>
    </div>
  )
}
