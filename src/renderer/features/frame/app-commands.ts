import { request } from '../../bridge.ts'
import { useCommand } from '../../state/commands.ts'
import { useDesktop } from '../../state/desktop.ts'
import { prefer, useSettings } from '../../state/preferences.ts'
import { showError } from '../../ui/Toasts.tsx'

export const ZOOM_STEPS = [0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2]

function stepZoom(direction: 'in' | 'out') {
  const { zoom } = useSettings.getState().preferences
  const next =
    direction === 'in'
      ? ZOOM_STEPS.find((step) => step > zoom)
      : ZOOM_STEPS.findLast((step) => step < zoom)
  if (next) prefer({ zoom: next })
}

/** The commands that work on every screen. */
export function useAppCommands(): void {
  const { openDialog, openFolder, openSettings } = useDesktop.getState()
  useCommand('open-folder', () => openFolder())
  useCommand('settings', () => openSettings())
  useCommand('palette', () => openDialog({ name: 'palette' }))
  useCommand('shortcuts', () => openDialog({ name: 'shortcuts' }))
  useCommand('zoom-in', () => stepZoom('in'))
  useCommand('zoom-out', () => stepZoom('out'))
  useCommand('zoom-reset', () => prefer({ zoom: 1 }))
  useCommand('check-machine', () => openDialog({ name: 'check' }))
  useCommand('show-logs', () => void request('desktop:reveal', { place: 'logs' }).catch(showError))
}
