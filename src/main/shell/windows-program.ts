// Starting a program by its words on Windows, where every way of doing so would change some of them.
import { statSync } from 'node:fs'
import { dirname, extname, isAbsolute, join, resolve } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { orUndefined } from '../files/stat.ts'
import { pathFolders, type Environment, type ShellProgram } from './environment.ts'
import { POWERSHELL_SWITCHES } from './powershell-script.ts'

const NATIVE = ['.com', '.exe', '.bat', '.cmd']

const isFile = (path: string) => orUndefined(() => statSync(path).isFile()) === true

/** A bare name is looked for in `folders` alone. Windows would try the working folder first. */
export function findNativeProgram(name: string, cwd: string, folders: string[]) {
  const places = /[\\/]/.test(name)
    ? [resolve(cwd, name)]
    : folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, name))
  const endings = NATIVE.includes(extname(name).toLowerCase()) ? [''] : NATIVE
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isFile)
}

/** Where Git Bash has the programs that it puts before all others, such as `sh`, `grep` and `find`. */
export function gitBashFolders({ path, syntax }: ShellProgram): string[] {
  const git = dirname(dirname(path))
  return syntax === 'bash' ? [join(git, 'mingw64', 'bin'), join(git, 'usr', 'bin')] : []
}

/**
 * The words that start a program without a shell. Undefined for a script or one of Git Bash's own
 * programs, which only bash can start: these expand `*` and quotes on a Windows command line.
 */
export function nativeWords(
  [name = '', ...args]: string[],
  { cwd, env, shell }: { cwd: string; env: Environment; shell: ShellProgram },
): string[] | undefined {
  const path = findNativeProgram(name, cwd, [...gitBashFolders(shell), ...pathFolders(env)])
  if (shell.syntax === 'bash') {
    const isForBash = !path || isWithin(dirname(dirname(shell.path)), path)
    return isForBash ? undefined : [path, ...args]
  }
  if (path) return [path, ...args]
  if (/\.ps1$/i.test(name)) return [shell.path, ...POWERSHELL_SWITCHES, '-File', name, ...args]
  throw new Error(`${name} was not found, or is no program that Windows can run.`)
}

/** Git Bash rewrites what looks like a path, as `/api` to `C:/Program Files/Git/api`, unless listed here. */
export function keptFromConversion([, ...args]: string[]): Environment {
  const starts = args.filter((word) => word.includes('/')).map((word) => word.split(';', 1)[0])
  return { MSYS2_ARG_CONV_EXCL: starts.filter(Boolean).join(';') }
}
