name: Test and package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      # Root lets set-up install system packages and the tests install the .deb.
      - name: Test as root
        if: runner.os == 'Linux'
        run: sudo --preserve-env=CI env "PATH=$PATH" npm test
      - name: Test
        if: runner.os != 'Linux'
        run: npm test
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results
          if-no-files-found: ignore

  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, because node-pty asks for the libc that it was compiled against.
        os: [ubuntu-22.04, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      # A step of its own, so that no dependency's install script meets the secrets.
      - run: npm ci
      - name: Package, and sign where the secrets are given
        run: npm run package
        env:
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
      # The only run of the installers on these systems. The runner is thrown away afterwards.
      - name: Check the app in the dmg
        if: runner.os == 'macOS'
        timeout-minutes: 5
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          "$RUNNER_TEMP/dmg/Countersign.app/Contents/Resources/bin/countersign" --check
      - name: Install, and check the installed command
        if: runner.os == 'Windows'
        shell: pwsh
        timeout-minutes: 5
        run: |
          Start-Process (Get-Item dist/*.exe).FullName '/S' -Wait
          & "$env:LOCALAPPDATA/Microsoft/WindowsApps/countersign.cmd" --check
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: installers-${{ runner.os }}-${{ runner.arch }}
          path: dist
          if-no-files-found: error
          compression-level: 0
