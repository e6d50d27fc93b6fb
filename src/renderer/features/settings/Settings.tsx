import {
  Blocks,
  Coins,
  HardDrive,
  Languages,
  type LucideIcon,
  Palette,
  Plug,
  ShieldCheck,
} from 'lucide-react'
import type { ComponentType } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { type SettingsSection, useDesktop } from '../../state/desktop.ts'
import { Dialog } from '../../ui/Dialog.tsx'
import { ExtensionsSettings } from '../extensions/ExtensionsSettings.tsx'
import { Boundary } from '../frame/Boundary.tsx'
import { RulesSettings } from '../permissions/RulesSettings.tsx'
import { ProviderSettings } from '../providers/ProviderSettings.tsx'
import { AppearanceSettings, LanguageSettings } from './preferences.tsx'
import { SpendingSettings } from './SpendingSettings.tsx'
import { StorageSettings } from './StorageSettings.tsx'
import './settings.css'

/** In the order of the tabs. */
const SECTIONS = {
  providers: { title: 'settings.sections.providers', icon: Plug, Content: ProviderSettings },
  spending: { title: 'thread:spending.title', icon: Coins, Content: SpendingSettings },
  rules: { title: 'settings.sections.rules', icon: ShieldCheck, Content: RulesSettings },
  extensions: { title: 'extensions:title', icon: Blocks, Content: ExtensionsSettings },
  appearance: { title: 'settings.sections.appearance', icon: Palette, Content: AppearanceSettings },
  language: { title: 'settings.sections.language', icon: Languages, Content: LanguageSettings },
  storage: { title: 'settings.sections.storage', icon: HardDrive, Content: StorageSettings },
} as const satisfies Record<
  SettingsSection,
  { title: string; icon: LucideIcon; Content: ComponentType }
>

export function Settings({ section, onClose }: { section: SettingsSection; onClose: () => void }) {
  const { t } = useTranslation(['desktop', 'extensions', 'thread'])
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
          {Object.entries(SECTIONS).map(([name, { title, icon: Icon }]) => (
            <Tab key={name} id={name} className="settings-tab">
              <Icon size={16} aria-hidden />
              {t(title)}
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
