import { Link } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { baseName } from '../../ui/format.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { homeOf, useSummaries } from './conversation-list.ts'

const TYPING_PAUSE_MS = 150
/** So much of what precedes the match is shown, which keeps the match itself in view. */
const LEAD_LENGTH = 24

function Excerpt({ text, query }: { text: string; query: string }) {
  const match = new RegExp(RegExp.escape(query), 'iu').exec(text)
  if (!match) return text
  const lead = Array.from(text.slice(0, match.index))
  return (
    <>
      {lead.length > LEAD_LENGTH && '…'}
      {lead.slice(-LEAD_LENGTH).join('')}
      <mark>{match[0]}</mark>
      {text.slice(match.index + match[0].length)}
    </>
  )
}

export function SearchResults({ query }: { query: string }) {
  const { t } = useTranslation('desktop')
  const selectConversation = useDesktop((state) => state.selectConversation)
  const conversationCount = useSummaries((summaries) => summaries.length)
  const { value: hits } = useFetch(
    [query, conversationCount],
    () => request('conversations:search', { query }),
    { delayMs: TYPING_PAUSE_MS, onError: showError },
  )

  return (
    <>
      <p className="sidebar-note" role="status">
        {hits &&
          (hits.length > 0 ? t('sidebar.hits', { count: hits.length }) : t('sidebar.noHits'))}
      </p>
      <ul className="rows">
        {hits?.map(({ conversation, seq, excerpt }) => (
          <li key={`${conversation.id} ${seq}`} className="row">
            <Link
              className="row-main search-hit"
              onPress={() => selectConversation(conversation, seq)}
            >
              <strong className="truncate">{conversation.title || t('untitled')}</strong>
              <span className="search-excerpt">
                <Excerpt text={excerpt} query={query} />
              </span>
              <small className="truncate">{baseName(homeOf(conversation))}</small>
            </Link>
          </li>
        ))}
      </ul>
    </>
  )
}
