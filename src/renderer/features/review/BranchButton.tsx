import { GitBranch } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import { openReview } from './open.ts'
import { useBranch, useBranchLoading } from './use-branch.ts'

/** The header's branch, with how far it is ahead and behind. */
export function BranchButton({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('review')
  useBranchLoading(conversationId)
  const branch = useBranch(conversationId)
  if (!branch) return null
  const { ahead, behind, against } = branch
  const name = branch.name ?? branch.head?.slice(0, 7)
  return (
    <Button
      variant="ghost"
      className="header-branch"
      title={t(against ? 'branch.distance' : 'branch.name', { name, ahead, behind, against })}
      onPress={() => openReview({ conversationId, scope: against ? 'branch' : 'uncommitted' })}
    >
      <GitBranch size={14} aria-hidden />
      <span className="truncate">{name}</span>
      {ahead > 0 && <span>↑{ahead}</span>}
      {behind > 0 && <span>↓{behind}</span>}
    </Button>
  )
}
