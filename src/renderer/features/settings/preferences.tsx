import { useTranslation } from 'react-i18next'
import { prefer, usePreference } from '../../state/preferences.ts'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { Select } from '../../ui/Select.tsx'
import { ZOOM_STEPS } from '../frame/app-commands.ts'

const THEMES = ['system', 'light', 'dark'] as const

export function AppearanceSettings() {
  const { t } = useTranslation('desktop')
  return (
    <div className="preferences">
      <Select
        label={t('settings.theme')}
        value={usePreference('theme')}
        options={THEMES.map((value) => ({ value, label: t(`settings.themes.${value}`) }))}
        onChange={(theme) => prefer({ theme })}
      />
      <Select
        label={t('settings.zoom')}
        value={String(usePreference('zoom'))}
        options={ZOOM_STEPS.map((step) => ({
          value: String(step),
          label: `${Math.round(step * 100)}%`,
        }))}
        onChange={(step) => prefer({ zoom: Number(step) })}
      />
      <Checkbox
        isSelected={usePreference('notifications')}
        onChange={(notifications) => prefer({ notifications })}
      >
        {t('settings.notifications')}
      </Checkbox>
    </div>
  )
}

export function LanguageSettings() {
  const { t } = useTranslation('desktop')
  return (
    <div className="preferences">
      <Select
        label={t('settings.sections.language')}
        value={usePreference('language')}
        // Each language goes by its own name, for whoever cannot read the current one.
        options={[
          { value: 'system', label: t('settings.systemLanguage') },
          { value: 'en', label: 'English' },
          { value: 'zh-CN', label: '简体中文' },
        ]}
        onChange={(language) => prefer({ language })}
      />
      <p>{t('settings.languageNote')}</p>
    </div>
  )
}
