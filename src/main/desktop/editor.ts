import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { UserError } from '../../shared/phrase.ts'
import { commandEnvironment } from '../shell/environment.ts'

interface Editor {
  /** A name to look for on the PATH, or an absolute path. */
  program: string
  args(file: string, line: number): string[]
}

const goTo: Editor['args'] = (file, line) => ['--goto', `${file}:${line}`]
const withLine: Editor['args'] = (file, line) => [`${file}:${line}`]
const plain: Editor['args'] = (file) => [file]
const all = (programs: string[], args: Editor['args']): Editor[] =>
  programs.map((program) => ({ program, args }))

/** In order of preference. Windows' `.cmd` launchers are left out: they would need a shell. */
function knownEditors(): Editor[] {
  if (process.platform === 'win32') {
    const { LOCALAPPDATA = '', ProgramFiles = '', SystemRoot = '' } = process.env
    const installs = [join(LOCALAPPDATA, 'Programs'), ProgramFiles].flatMap((place) => [
      join(place, 'Microsoft VS Code', 'Code.exe'),
      join(place, 'cursor', 'Cursor.exe'),
    ])
    const notepads = [
      join(ProgramFiles, 'Notepad++', 'notepad++.exe'),
      join(SystemRoot, 'System32', 'notepad.exe'),
    ]
    return [...all(installs, goTo), ...all(notepads, plain)]
  }
  const inBundle = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code'
  const desktops = [
    'gnome-text-editor',
    'gedit',
    'kate',
    'xed',
    'pluma',
    'mousepad',
    'deepin-editor',
  ]
  return [
    ...all(['code', 'cursor', 'codium', 'windsurf', 'trae', inBundle], goTo),
    ...all(['zed', 'subl'], withLine),
    ...(process.platform === 'darwin'
      ? all(['/usr/bin/open'], (file) => ['-t', file])
      : all(desktops, plain)),
  ]
}

/** Never through the system's "open", which would run a script or a program rather than show it. */
export async function openInEditor(file: string, line = 1): Promise<void> {
  const env = await commandEnvironment()
  const directories = (env.PATH ?? '').split(delimiter).filter((path) => isAbsolute(path))
  for (const editor of knownEditors()) {
    const { program } = editor
    const places = isAbsolute(program) ? [program] : directories.map((at) => join(at, program))
    const found = places.find((path) => existsSync(path))
    if (found === undefined) continue
    const options = { cwd: homedir(), env, detached: true, stdio: 'ignore' } as const
    const child = spawn(found, editor.args(file, line), options)
    child.unref()
    await once(child, 'spawn')
    return
  }
  throw new UserError('files:noEditor')
}
