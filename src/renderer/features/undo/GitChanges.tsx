import { GitBranch } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { choiceKeyOf, type GitChange, type PlannedGitChange } from '../../../shared/git-changes.ts'
import { sentencesOf, type Tense } from '../../../shared/git-words.ts'
import { say } from '../../i18n.ts'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import './git.css'

function Sentences({ change, tense }: { change: GitChange; tense: Tense }) {
  return (
    <ul className="git-lines">
      {sentencesOf(change, tense).map((sentence, index) => (
        <li key={index}>
          <VisibleText text={say(sentence)} />
        </li>
      ))}
    </ul>
  )
}

/** The repository around the folder needs no name: it is the project's own. */
function useTitle() {
  const { t } = useTranslation('git')
  return ({ repository: path }: GitChange) =>
    isNested(path) ? t('repositoryAt', { path }) : t('repository')
}

const isNested = (repository: string): boolean => !/^(\.\.(\/|$))*$/.test(repository)

/** What a call or an undo did to commits and branches. */
export function GitChanges({ changes = [] }: { changes: GitChange[] | undefined }) {
  const titleOf = useTitle()
  return changes.map((change, index) => (
    <div key={index} className="git-change" role="group" aria-label={titleOf(change)}>
      <GitBranch size={14} aria-hidden />
      <div>
        {isNested(change.repository) && <code>{change.repository}</code>}
        <Sentences change={change} tense="done" />
      </div>
    </div>
  ))
}

interface GitPlanProps {
  planned: PlannedGitChange[] | undefined
  hasFiles: boolean
  selected: ReadonlySet<string>
  onSelect: (keys: string[], isOn: boolean) => void
}

/** What an undo would do in each repository, or why it cannot. */
export function GitPlan({ planned = [], hasFiles, selected, onSelect }: GitPlanProps) {
  const { t } = useTranslation('git')
  const titleOf = useTitle()
  return planned.map((change) => {
    const { obstacle, doubt } = change
    const key = choiceKeyOf(change)
    return (
      <div key={key} className="git-plan">
        <Checkbox
          isSelected={selected.has(key)}
          isDisabled={Boolean(obstacle)}
          onChange={(isOn) => onSelect([key], isOn)}
        >
          {titleOf(change)}
        </Checkbox>
        <Sentences change={change} tense={obstacle ? 'done' : 'back'} />
        {obstacle ? (
          <p className="undo-note undo-remark-warning">
            {say(obstacle)} {t('staysAsItIs')} {hasFiles && t('filesAlone')}
          </p>
        ) : (
          <p className={doubt ? 'undo-note undo-remark-warning' : 'undo-note'}>
            {doubt ? say(doubt) : t('nothingLost')}
          </p>
        )}
      </div>
    )
  })
}
