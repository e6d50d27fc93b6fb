import { ChevronDown, MessageSquareQuote, Plus, Trash2 } from 'lucide-react'
import { useCallback, useSyncExternalStore } from 'react'
import { useTranslation } from 'react-i18next'
import { fenced } from '../../../shared/fenced.ts'
import { runCommand } from '../../state/commands.ts'
import { insertIntoComposer } from '../../state/composer.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { terminalSession } from './session.ts'
import { addTab, selectTab, toggleTerminal, useTerminalTabs } from './tabs.ts'
import './terminal.css'

interface TerminalPaneProps {
  folder: string
  conversationId: string
}

function Terminals({
  folder,
  conversationId,
  ids,
  activeId,
}: TerminalPaneProps & { ids: string[]; activeId: string }) {
  const { t } = useTranslation('desktop')
  const session = terminalSession(activeId, folder)
  const attach = useCallback(
    (place: HTMLElement | null) => (place ? session.attach(place) : undefined),
    [session],
  )
  const hasSelection = useSyncExternalStore(
    (onChange) => {
      const listening = session.xterm.onSelectionChange(onChange)
      return () => listening.dispose()
    },
    () => session.xterm.hasSelection(),
  )

  function sendSelection() {
    insertIntoComposer(conversationId, `${fenced(session.xterm.getSelection().trimEnd())}\n`)
    session.xterm.clearSelection()
    runCommand('focus-composer')
  }

  return (
    <section className="terminal-pane" aria-label={t('terminal.label')}>
      <div className="terminal-bar">
        <div className="terminal-tabs">
          {ids.map((id, index) => (
            <Button
              key={id}
              variant="ghost"
              aria-pressed={id === activeId}
              onPress={() => selectTab(folder, id)}
            >
              {t('terminal.tab', { number: index + 1 })}
            </Button>
          ))}
          <IconButton icon={Plus} label={t('terminal.add')} onPress={() => addTab(folder)} />
        </div>
        <Button variant="ghost" isDisabled={!hasSelection} onPress={sendSelection}>
          <MessageSquareQuote size={15} aria-hidden />
          {t('terminal.sendSelection')}
        </Button>
        <IconButton icon={Trash2} label={t('terminal.end')} onPress={() => session.close()} />
        <IconButton
          icon={ChevronDown}
          label={t('terminal.hide')}
          onPress={() => toggleTerminal(folder)}
        />
      </div>
      <div className="terminal-screen" ref={attach} />
    </section>
  )
}

export function TerminalPane(props: TerminalPaneProps) {
  const tabs = useTerminalTabs((state) => state[props.folder])
  return tabs?.activeId && <Terminals {...props} ids={tabs.ids} activeId={tabs.activeId} />
}
