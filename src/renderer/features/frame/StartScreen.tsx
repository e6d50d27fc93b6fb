import { Folder, FolderOpen, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { useSettings } from '../../state/preferences.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { baseName } from '../../ui/format.ts'
import { showError } from '../../ui/Toasts.tsx'
import { Seal } from './Seal.tsx'

function RecentFolder({ folder }: { folder: string }) {
  const { t } = useTranslation('desktop')
  const openFolder = useDesktop((state) => state.openFolder)
  return (
    <li className="row">
      <button className="row-main" title={folder} onClick={() => openFolder(folder)}>
        <Folder size={15} aria-hidden />
        <span className="recent-name truncate">{baseName(folder)}</span>
        <span className="recent-path truncate">{folder}</span>
      </button>
      <IconButton
        icon={X}
        className="row-action"
        label={t('start.forget', { name: baseName(folder) })}
        onPress={() => void request('folder:forget', { folder }).catch(showError)}
      />
    </li>
  )
}

export function StartScreen() {
  const { t } = useTranslation('desktop')
  const openFolder = useDesktop((state) => state.openFolder)
  const recentFolders = useSettings((state) => state.recentFolders)
  return (
    <div className="start-screen">
      <div className="start-content">
        <Seal size={52} />
        <h1>{t('start.title')}</h1>
        <p>{t('start.explanation')}</p>
        <Button variant="primary" autoFocus onPress={() => openFolder()}>
          <FolderOpen size={16} aria-hidden />
          {t('commands.open-folder')}
        </Button>
        {recentFolders.length > 0 && (
          <>
            <h2>{t('start.recent')}</h2>
            <ul className="rows">
              {recentFolders.map((folder) => (
                <RecentFolder key={folder} folder={folder} />
              ))}
            </ul>
          </>
        )}
      </div>
    </div>
  )
}
