import { ChevronRight, File, FileSymlink } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { ENTRY, type GitMark, nameOf, parentPath } from '../../../shared/files.ts'
import { isDirectory, type Row } from './rows.ts'
import type { Marks } from './use-marks.ts'

export const ROW_HEIGHT = 26
const INDENT = 14

const GIT_LETTERS: Record<GitMark, string> = {
  modified: 'M',
  added: 'A',
  untracked: 'U',
  deleted: 'D',
  conflicted: '!',
}

interface TreeRowProps extends Marks {
  id: string
  row: Row
  index: number
  isActive: boolean
  isOpen: boolean
  isExpanded: boolean
}

export function TreeRow(props: TreeRowProps) {
  const { id, row, index, isActive, isOpen, isExpanded, isByAgent } = props
  const { t } = useTranslation('files')
  const isIgnored = (row.flags & ENTRY.ignored) !== 0
  const git = isIgnored ? undefined : props.git
  const notes = [isByAgent && t('byAgent'), git && t(`git.${git}`), isIgnored && t('ignored')]
  const description = notes.filter(Boolean).join(' · ') || undefined
  const FileIcon = row.flags & ENTRY.link ? FileSymlink : File
  const Icon = isDirectory(row) ? ChevronRight : FileIcon
  return (
    <div
      id={id}
      role="treeitem"
      aria-level={row.level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={isDirectory(row) ? isExpanded : undefined}
      aria-selected={isOpen}
      aria-description={description}
      title={description ? `${row.path}\n${description}` : row.path}
      className="tree-row"
      data-index={index}
      data-active={isActive || undefined}
      data-ignored={isIgnored || undefined}
      data-git={git}
      style={{ top: index * ROW_HEIGHT, paddingInlineStart: 6 + (row.level - 1) * INDENT }}
    >
      <Icon size={14} aria-hidden />
      <bdi className="tree-name truncate">{nameOf(row.path)}</bdi>
      <bdi className="tree-place truncate">{row.level === 1 && parentPath(row.path)}</bdi>
      {isByAgent && <span className="tree-agent-mark" />}
      {git && (
        <span
          className="tree-git-mark"
          aria-hidden
          data-mark={isDirectory(row) ? '•' : GIT_LETTERS[git]}
        />
      )}
    </div>
  )
}
