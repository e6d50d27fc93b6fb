import { homedir } from 'node:os'
import { parse } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import type { FileUse } from './behaviour.ts'
import { hasOption, operandsOf, programName } from './options.ts'
import type { Invocation } from './command-line.ts'
import { pathOf, realPathOf } from './targets.ts'

const ELEVATES = /^(sudo|sudoedit|sudo-rs|su|doas|pkexec|run0|runuser|gksudo|kdesudo|runas|gsudo)$/
const HALTS = /^(shutdown|reboot|halt|poweroff|kexec|stop-computer|restart-computer)$/
const HALTING_VERBS = new Map([
  ['systemctl', /^(reboot|soft-reboot|poweroff|halt|kexec)(\.target)?$/],
  ['loginctl', /^(reboot|poweroff)$/],
  ['launchctl', /^reboot$/],
  ['init', /^[06]$/],
  ['telinit', /^[06]$/],
])
const ERASES_DISKS = /^(format-volume|clear-disk|initialize-disk|remove-partition|diskpart)$/
const BLOCK_DEVICE =
  /^\/dev\/((sd|hd|vd|xvd)[a-z]|(nvme|mmcblk|r?disk|md|dm-|loop|nbd|sr|zram)\d|(mapper|disk|block|md)\/|root$)|^[\\/]{2}\.[\\/](physicaldrive\d|[a-z]:$)/i
/** A drive, as Windows and Git Bash spell it. */
const DRIVE = process.platform === 'win32' ? /^([a-z]:|\/[a-z])[\\/]*$/i : /^[a-z]:[\\/]*$/i
const SOMEONES_HOME = /^~[\w-]+\/*\.?$/

function isEverything({ target }: FileUse, cwd: string | null): boolean {
  // `/*` takes all that `/` does.
  const text = target.glob ? target.text.replace(/(^|\/)(\.?\*+(\.\*)?\/*)+$/, '$1.') : target.text
  if (DRIVE.test(text.replace(/\.$/, ''))) return true
  if (!target.isKnown && SOMEONES_HOME.test(text)) return true
  const path = pathOf(text, cwd)
  if (path === null) return false
  const real = realPathOf(path, /\/\.?$/.test(text))
  const home = homedir()
  return real === parse(real).root || isWithin(path, home) || isWithin(real, realPathOf(home, true))
}

function writesDevice({ action, target }: FileUse, cwd: string | null): boolean {
  if (action === 'reads') return false
  const path = pathOf(target.text, cwd)
  const spellings = [target.text, ...(path ? [path, realPathOf(path, true)] : [])]
  return spellings.some((spelling) => BLOCK_DEVICE.test(spelling))
}

/** Why this invocation is never run, in words for the model. */
export function refusalOf({ words, cwd, behaviour: { files } }: Invocation): string | undefined {
  const name = programName(words[0])
  const args = words.slice(1)
  const has = (pattern: RegExp) => args.some(({ text }) => pattern.test(text))
  if (
    ELEVATES.test(name) ||
    (/^(start|start-process|saps)$/.test(name) && has(/^(-verb:)?runas$/i))
  ) {
    return `${name} would run with an administrator's rights`
  }
  const verb = HALTING_VERBS.get(name)
  if (HALTS.test(name) || operandsOf(args).some(({ text }) => verb?.test(text))) {
    return `${name} would shut down or restart the computer`
  }
  const erasesDisk =
    ERASES_DISKS.test(name) ||
    (name === 'format' && has(DRIVE)) ||
    (name === 'diskutil' && has(/^(erase|zero|secureErase|partition|reformat)/i))
  if (erasesDisk || files.some((use) => writesDevice(use, cwd))) {
    return 'it would write directly to a disk'
  }
  const isRecursive = /^(find|rimraf)$/.test(name) || hasOption(args, '-r -R --recursive /s /S')
  if (isRecursive && files.some((use) => use.action === 'deletes' && isEverything(use, cwd))) {
    return 'it would delete the whole file system or home folder'
  }
  return undefined
}
