import { type OpenDialog, useDesktop } from '../../state/desktop.ts'
import { lazyComponent } from '../../ui/lazy.ts'
// Not loaded on demand: what is typed while it loads would be lost.
import { Palette } from '../palette/Palette.tsx'
import { Boundary } from './Boundary.tsx'

const Settings = lazyComponent(async () => (await import('../settings/Settings.tsx')).Settings)
const Shortcuts = lazyComponent(
  async () => (await import('../palette/ShortcutList.tsx')).ShortcutList,
)
const Check = lazyComponent(async () => (await import('../check/CheckDialog.tsx')).CheckDialog)
const Rename = lazyComponent(async () => (await import('../sidebar/dialogs.tsx')).RenameDialog)
const Delete = lazyComponent(async () => (await import('../sidebar/dialogs.tsx')).DeleteDialog)
const Ledger = lazyComponent(
  async () => (await import('../permissions/LedgerDialog.tsx')).LedgerDialog,
)

function Shown({ dialog }: { dialog: OpenDialog }) {
  const folder = useDesktop((state) => state.folder)
  const onClose = useDesktop((state) => state.closeDialog)
  switch (dialog.name) {
    case 'settings':
      return <Settings section={dialog.section} onClose={onClose} />
    case 'palette':
      return <Palette onClose={onClose} />
    case 'shortcuts':
      return <Shortcuts onClose={onClose} />
    case 'check':
      return <Check onClose={onClose} />
    case 'rename':
      return <Rename conversation={dialog.conversation} onClose={onClose} />
    case 'delete':
      return <Delete conversation={dialog.conversation} onClose={onClose} />
    case 'ledger':
      return folder && <Ledger folder={folder} onClose={onClose} />
  }
}

export function Dialogs() {
  const dialog = useDesktop((state) => state.dialog)
  return (
    dialog && (
      <Boundary key={dialog.name}>
        <Shown dialog={dialog} />
      </Boundary>
    )
  )
}
