import { TOUR_PROVIDER_ID } from '../../../shared/tour.ts'
import { useConversation, useConversationProblem } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { useProviders } from '../../state/providers.ts'
import { lazyComponent } from '../../ui/lazy.ts'
import { Workbench } from './Workbench.tsx'

const Welcome = lazyComponent(async () => (await import('../providers/Welcome.tsx')).Welcome)

function pickFirstFolder() {
  const { folder, openFolder } = useDesktop.getState()
  if (!folder) openFolder()
}

/** The tour is the one conversation that needs no provider. */
function TourOrWelcome({ conversationId }: { conversationId: string }) {
  const isTour = useConversation(
    conversationId,
    ({ status }) => status.model?.providerId === TOUR_PROVIDER_ID,
  )
  const problem = useConversationProblem(conversationId)
  if (isTour) return <Workbench />
  return (isTour === false || problem) && <Welcome onDone={pickFirstFolder} />
}

export function Screen() {
  const hasProvider = useProviders((state) => state.hasProvider)
  const conversationId = useDesktop((state) => state.conversationId)
  if (hasProvider !== false) return hasProvider && <Workbench />
  return conversationId ? (
    <TourOrWelcome conversationId={conversationId} />
  ) : (
    <Welcome onDone={pickFirstFolder} />
  )
}
