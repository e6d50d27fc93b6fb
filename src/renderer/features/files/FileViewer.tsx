import { Code, Eye, X } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type FileView, nameOf, parentPath } from '../../../shared/files.ts'
import type { Phrase } from '../../../shared/phrase.ts'
import { say } from '../../i18n.ts'
import { IconButton } from '../../ui/Button.tsx'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { formatBytes } from '../../../shared/bytes.ts'
import { FileLink } from '../../ui/Links.tsx'
import { LinkBase, Markdown } from '../../ui/Markdown.tsx'
import { fileActions } from './file-actions.ts'
import { SourceView } from './SourceView.tsx'
import { useFileView, useFoundFiles } from './live-files.ts'
import './files.css'

/** Rendered Markdown is not virtualised, so a longer file shows as source. */
const MAX_PREVIEW_LENGTH = 150_000
const MAX_SUGGESTIONS = 8

interface FileViewerProps {
  folder: string
  path: string
  line?: number
  onClose: () => void
}

const canPreview = (path: string, view?: FileView): boolean =>
  view?.kind === 'text' &&
  view.text.length <= MAX_PREVIEW_LENGTH &&
  /\.(md|markdown|svg)$/i.test(path)

/** A reply often names a file without its folders, so files of that name are offered. */
function Problem({
  folder,
  path,
  line,
  problem,
}: Omit<FileViewerProps, 'onClose'> & { problem: Phrase }) {
  const found = useFoundFiles(folder, problem.key === 'files:missing' ? path : '') ?? []
  const namesakes = found.filter((other) => other.endsWith(`/${path}`)).slice(0, MAX_SUGGESTIONS)
  return (
    <div className="viewer-note">
      <p>{say(problem)}</p>
      {namesakes.map((other) => (
        <FileLink key={other} path={other} line={line}>
          {other}
        </FileLink>
      ))}
    </div>
  )
}

function Content(props: { view: FileView; path: string; line?: number; isPreview: boolean }) {
  const { view, path, line, isPreview } = props
  const { t } = useTranslation('files')
  const label = t('contentOf', { name: nameOf(path) })
  const picture = (url: string) => (
    <div className="viewer-image">
      <img src={url} alt={label} />
    </div>
  )
  if (view.kind === 'image') return picture(view.url)
  if (view.kind === 'binary') {
    return <p className="viewer-note">{t('binary', { size: formatBytes(view.size) })}</p>
  }
  if (view.text === '') return <p className="viewer-note">{t('emptyFile')}</p>
  if (!isPreview) return <SourceView text={view.text} path={path} line={line} label={label} />
  // As an image, an SVG can neither run scripts nor load anything.
  if (/\.svg$/i.test(path))
    return picture(`data:image/svg+xml,${encodeURIComponent(view.text.toWellFormed())}`)
  return (
    <div role="group" aria-label={label} tabIndex={0} className="viewer-document">
      <LinkBase value={parentPath(path)}>
        <Markdown text={view.text} />
      </LinkBase>
    </div>
  )
}

function OpenFile({ folder, path, line, onClose }: FileViewerProps) {
  const { t } = useTranslation('files')
  const { value: view, problem } = useFileView(folder, path)
  // The person's choice holds until a link asks for another line.
  const [choice, setChoice] = useState<{ line?: number; isPreview: boolean }>()
  const wantsPreview = choice && choice.line === line ? choice.isPreview : line === undefined
  const isPreview = wantsPreview && canPreview(path, view)
  const text = view?.kind === 'text' ? view : undefined
  return (
    <section
      className="viewer"
      aria-label={path}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <div className="viewer-bar">
        <h2 className="viewer-title" title={path}>
          <bdi className="truncate">{nameOf(path)}</bdi>
          <bdi className="viewer-place truncate">{parentPath(path)}</bdi>
        </h2>
        {text && text.encoding !== 'utf-8' && (
          <span className="viewer-encoding">{text.encoding.toUpperCase()}</span>
        )}
        {canPreview(path, view) && (
          <IconButton
            icon={isPreview ? Code : Eye}
            label={t(isPreview ? 'showSource' : 'showRendered')}
            onPress={() => setChoice({ line, isPreview: !isPreview })}
          />
        )}
        {text && !text.isCut && <CopyButton text={text.text} />}
        {view &&
          fileActions(t, folder, path, line)
            .filter(({ id }) => id === 'openInEditor' || id === 'reveal')
            .map(({ id, icon, label, onAction }) => (
              <IconButton key={id} icon={icon} label={label} onPress={onAction} />
            ))}
        <IconButton icon={X} label={t('close')} onPress={onClose} />
      </div>
      {text?.isCut && <p className="viewer-banner">{t('cut', { size: formatBytes(text.size) })}</p>}
      {problem && <Problem folder={folder} path={path} line={line} problem={problem} />}
      {view && <Content view={view} path={path} line={line} isPreview={isPreview} />}
    </section>
  )
}

export const FileViewer = (props: FileViewerProps) => (
  <OpenFile key={`${props.folder}/${props.path}`} {...props} />
)
