import { z } from 'zod'

/** What the person chooses in Settings, or by arranging the window. */
export const preferences = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  language: z.enum(['system', 'en', 'zh-CN']),
  zoom: z.number().min(0.5).max(2),
  notifications: z.boolean(),
  showsSidebar: z.boolean(),
  showsFiles: z.boolean(),
  /** In CSS pixels, by pane. */
  paneSizes: z.record(z.string(), z.number().nonnegative()),
})
export type Preferences = z.infer<typeof preferences>

export const defaultPreferences: Preferences = {
  theme: 'system',
  language: 'system',
  zoom: 1,
  notifications: true,
  showsSidebar: true,
  showsFiles: true,
  paneSizes: {},
}
