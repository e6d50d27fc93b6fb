# scripts/package/installers.mjs adds what depends on the machine.
appId: app.countersign.desktop
artifactName: ${name}-${version}-${os}-${arch}.${ext}
icon: build/icon.png
publish: null
electronLanguages: [en-US, en-GB, zh-CN, zh-TW]
files:
  - out/**
  - { from: node_modules/node-pty, to: node_modules/node-pty }
  - { from: node_modules/@vscode, to: node_modules/@vscode }
asarUnpack: [node_modules/node-pty/**, node_modules/@vscode/ripgrep-*/bin/*, '**/koffi.node']

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  enableCookieEncryption: true
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true

extraResources:
  - { from: LICENSE, to: licenses/LICENSE.txt }
  - { from: out/THIRD-PARTY-NOTICES.txt, to: licenses/THIRD-PARTY-NOTICES.txt }

linux:
  target: dir
  executableName: countersign
  extraFiles:
    - { from: build/linux/countersign, to: bin/countersign }
    - { from: build/linux/countersign.desktop, to: share/applications/countersign.desktop }
    - { from: build/icon.png, to: share/icons/hicolor/512x512/apps/countersign.png }
    - { from: build/icon.svg, to: share/icons/hicolor/scalable/apps/countersign.svg }

mac:
  target: dmg
  category: public.app-category.developer-tools
  extraResources:
    - { from: build/mac/countersign, to: bin/countersign }
  extendInfo:
    # Lets a folder be dropped on the Dock's icon.
    CFBundleDocumentTypes:
      - CFBundleTypeName: Folder
        CFBundleTypeRole: Editor
        LSHandlerRank: Alternate
        LSItemContentTypes: [public.folder]

win:
  target: nsis
  files:
    - { from: node_modules/koffi, to: node_modules/koffi }
    - { from: node_modules/@koromix, to: node_modules/@koromix }

nsis:
  include: build/windows/command.nsh
  installerLanguages: [en_US, zh_CN]
  packElevateHelper: false
  differentialPackage: false
  deleteAppDataOnUninstall: false
