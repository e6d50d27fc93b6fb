import { HardDrive, Languages, type LucideIcon, Palette, Plug, ShieldCheck } from 'lucide-react'
import type { ComponentType } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { type SettingsSection, useDesktop } from '../../state/desktop.ts'
import { Dialog } from '../../ui/Dialog.tsx'
import { Boundary } from '../frame/Boundary.tsx'
import { RulesSettings } from '../permissions/RulesSettings.tsx'
import { ProviderSettings } from '../providers/ProviderSettings.tsx'
import { AppearanceSettings, LanguageSettings } from './preferences.tsx'
import { StorageSettings } from './StorageSettings.tsx'
import './settings.css'

/** In the order of the tabs. The label of each is `desktop:settings.sections.NAME`. */
const SECTIONS: Record<SettingsSection, { icon: LucideIcon; Content: ComponentType }> = {
  providers: { icon: Plug, Content: ProviderSettings },
  rules: { icon: ShieldCheck, Content: RulesSettings },
  appearance: { icon: Palette, Content: AppearanceSettings },
  language: { icon: Languages, Content: LanguageSettings },
  storage: { icon: HardDrive, Content: StorageSettings },
}

export function Settings({ section, onClose }: { section: SettingsSection; onClose: () => void }) {
  const { t } = useTranslation('desktop')
  const openSettings = useDesktop((state) => state.openSettings)
  const { Content } = SECTIONS[section]
  return (
    <Dialog title={t('settings.title')} size="large" className="settings-dialog" onClose={onClose}>
      <Tabs
        className="settings"
        orientation="vertical"
        selectedKey={section}
        onSelectionChange={(key) => openSettings(key as SettingsSection)}
      >
        <TabList aria-label={t('settings.title')}>
          {Object.entries(SECTIONS).map(([name, { icon: Icon }]) => (
            <Tab key={name} id={name} className="settings-tab">
              <Icon size={16} aria-hidden />
              {t(`settings.sections.${name as SettingsSection}`)}
            </Tab>
          ))}
        </TabList>
        <TabPanel key={section} id={section} className="settings-panel">
          <Boundary>
            <Content />
          </Boundary>
        </TabPanel>
      </Tabs>
    </Dialog>
  )
}
