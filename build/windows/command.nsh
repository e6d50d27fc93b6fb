; Adds the `countersign` command. Its folder is on every user's PATH already, which stays untouched.
!include WordFunc.nsh

!define COMMAND_FOLDER "$LOCALAPPDATA\Microsoft\WindowsApps"

!macro customInstall
  ; cmd reads a batch file in the console's code page, which may not spell the user's name.
  ${WordReplace} "$INSTDIR" "$LOCALAPPDATA" "%LOCALAPPDATA%" "+" $R0
  CreateDirectory "${COMMAND_FOLDER}"
  FileOpen $R1 "${COMMAND_FOLDER}\countersign.cmd" w
  FileWrite $R1 '@"$R0\${APP_EXECUTABLE_FILENAME}" %*$\r$\n'
  FileClose $R1
!macroend

!macro customUnInstall
  Delete "${COMMAND_FOLDER}\countersign.cmd"
!macroend
