import { I18nProvider } from 'react-aria-components'
import './features/frame/frame.css'
import { useAppCommands } from './features/frame/app-commands.ts'
import { Boundary } from './features/frame/Boundary.tsx'
import { Dialogs } from './features/frame/Dialogs.tsx'
import { Screen } from './features/frame/Screen.tsx'
import { useSettings } from './state/preferences.ts'
import { Toasts } from './ui/Toasts.tsx'

export function App() {
  const language = useSettings((state) => state.language)
  useAppCommands()
  return (
    <I18nProvider locale={language}>
      <Boundary>
        <Screen />
      </Boundary>
      <Dialogs />
      <Toasts />
    </I18nProvider>
  )
}
