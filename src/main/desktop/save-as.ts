import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { app, type BrowserWindow, dialog } from 'electron'
import { whenFree } from '../files/held.ts'

export async function saveAs(
  window: BrowserWindow,
  name: string,
  content: string,
): Promise<boolean> {
  const fileName = name.replace(/[\\/:*?"<>|\p{Cc}]+/gu, ' ').trim()
  const defaultPath = join(app.getPath('downloads'), fileName)
  const { canceled, filePath } = await dialog.showSaveDialog(window, { defaultPath })
  if (!canceled) await whenFree(() => writeFile(filePath, content))
  return !canceled
}
