import { execFile } from 'node:child_process'
import { rm } from 'node:fs/promises'

/** Commands leave read-only folders behind. What still cannot be removed is tried at the next start. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 2 })
  await remove().catch(async () => {
    if (process.platform !== 'win32')
      await new Promise((resolve) => execFile('/bin/chmod', ['-R', 'u+rwx', folder], resolve))
    await remove().catch(() => {})
  })
}
