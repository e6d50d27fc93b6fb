import { X } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { useWork } from '../undo/use-undo.tsx'
import { changeNotes, type Comment, messageOf, useNotes } from './notes.ts'

/** The comment that takes the focus when it first shows. */
let newestId: string | undefined

export function addComment(conversationId: string, place: Omit<Comment, 'id' | 'text'>): void {
  const id = (newestId = crypto.randomUUID())
  changeNotes(conversationId, ({ comments }) => ({
    comments: [...comments, { ...place, id, text: '' }],
  }))
}

const drop = (conversationId: string, ids: string[]) =>
  changeNotes(conversationId, ({ comments }) => ({
    comments: comments.filter(({ id }) => !ids.includes(id)),
  }))

/** It is saved as it is typed, so scrolling away loses nothing. */
export function CommentBox(props: { conversationId: string; comment: Comment }) {
  const { conversationId, comment } = props
  const { t } = useTranslation('review')
  const { id, path, line, text } = comment
  const write = (typed: string) =>
    changeNotes(conversationId, ({ comments }) => ({
      comments: comments.map((other) => (other.id === id ? { ...other, text: typed } : other)),
    }))
  return (
    <div className="review-comment">
      <textarea
        className="field-input"
        aria-label={t('comments.on', { path, line })}
        placeholder={t('comments.placeholder')}
        value={text}
        autoFocus={id === newestId}
        onFocus={() => (newestId = undefined)}
        onChange={(event) => write(event.target.value)}
        onBlur={() => text.trim() || drop(conversationId, [id])}
      />
      <IconButton
        icon={X}
        label={t('comments.delete')}
        onPress={() => drop(conversationId, [id])}
      />
    </div>
  )
}

/** Lists every comment, also one whose line is no longer in view, and sends them. */
export function CommentsBar({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('review')
  const all = useNotes(conversationId, (notes) => notes.comments)
  const [isListed, setListed] = useState(false)
  const { isBusy, run } = useWork()
  const comments = all.filter(({ text }) => text.trim())
  if (comments.length === 0) return null

  async function send() {
    const text = messageOf(comments, t('comments.intro'), t('comments.removedLine'))
    await request('turn:send', { conversationId, text })
    drop(
      conversationId,
      comments.map(({ id }) => id),
    )
  }
  return (
    <div className="review-foot">
      {isListed && (
        <div className="review-comment-list">
          {all.map((comment) => (
            <div key={comment.id}>
              <code>{`${comment.path}:${comment.line}`}</code>
              <CommentBox conversationId={conversationId} comment={comment} />
            </div>
          ))}
        </div>
      )}
      <div className="review-bar">
        <Button variant="ghost" aria-expanded={isListed} onPress={() => setListed(!isListed)}>
          {t('comments.count', { count: comments.length })}
        </Button>
        <span className="review-space" />
        <Button variant="primary" data-busy={isBusy || undefined} onPress={() => run(send)}>
          {t('comments.send')}
        </Button>
      </div>
    </div>
  )
}
