import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { cached } from './cache.mjs'
import { inDebian, installDebian } from './debian.mjs'

const BUILD = `
sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >/etc/apt/sources.list.d/sources.list
apt-get update -q
mkdir /source; cd /source
apt-get source -q git
cd git-*/
make -s -j"$(nproc)" git.exe uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 \\
  CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar RC='x86_64-w64-mingw32-windres -O coff' \\
  CFLAGS='-O0 -w -std=gnu17' LDFLAGS='-static -s' \\
  NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 USE_LIBPCRE= USE_NED_ALLOCATOR=
mkdir -p /out/mingw64/bin /out/mingw64/share/git-core/templates/info /out/mingw64/share/git-core/templates/hooks
cp templates/info--exclude /out/mingw64/share/git-core/templates/info/exclude
for name in git git-upload-pack git-receive-pack; do cp git.exe /out/mingw64/bin/$name.exe; done
`

/**
 * Git's own Windows port, compiled from Debian's source: conda-forge's builds cannot be installed
 * everywhere. It has git's built-in commands, and no transport but local folders.
 */
export const git = () =>
  cached('git-2', (folder) => {
    const debian = join(dirname(folder), 'debian')
    installDebian(debian, ['dpkg-dev', 'make', 'gcc-mingw-w64-x86-64-win32', 'libz-mingw-w64-dev'])
    mkdirSync(folder)
    inDebian(debian, BUILD, ['--bind', folder, '/out'])
  })
