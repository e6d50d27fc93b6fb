import './ui/theme.css'
import './ui/controls.css'
import { createRoot } from 'react-dom/client'
import { App } from './App.tsx'
import { request, subscribe } from './bridge.ts'
import { listenForShortcuts } from './features/palette/shortcuts.ts'
import { runCommand } from './state/commands.ts'
import { useDesktop } from './state/desktop.ts'
import { applyState } from './state/preferences.ts'
import { showError, showProblem } from './ui/Toasts.tsx'

const { show } = useDesktop.getState()

subscribe('desktop:changed', applyState)
subscribe('desktop:command', runCommand)
subscribe('desktop:opened', show)
subscribe('desktop:problem', showProblem)
subscribe('engine:problem', showProblem)
listenForShortcuts()
window.addEventListener('unhandledrejection', ({ reason }) => showError(reason))

// Nothing is drawn until the language is known.
const { state, shown, problems } = await request('desktop:start')
applyState(state)
show(shown)
problems.forEach(showProblem)
createRoot(document.getElementById('root')!).render(<App />)
