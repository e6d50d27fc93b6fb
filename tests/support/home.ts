import { join } from 'node:path'

/** Every variable by which a program finds the person's home. */
export const homeVariables = (home) => ({
  HOME: home,
  ...(process.platform === 'win32' && {
    USERPROFILE: home,
    HOMEDRIVE: home.slice(0, 2),
    HOMEPATH: home.slice(2),
    APPDATA: join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: join(home, 'AppData', 'Local'),
  }),
})
