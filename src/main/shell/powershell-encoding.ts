// PowerShell decodes what it takes from a program with one encoding. On a Chinese system git and
// Node print UTF-8, and Java and C programs GBK, so it is given an encoding that reads both.

/** In C# 5, which is all that Windows PowerShell compiles. */
export const MIXED_ENCODING = `using System;
using System.Text;

public class MixedEncoding : UTF8Encoding {
  public override Decoder GetDecoder() { return new MixedDecoder(); }
}

// Reads each line as UTF-8 if it can, and otherwise in the system's code page.
class MixedDecoder : Decoder {
  readonly Decoder strict = new UTF8Encoding(false, true).GetDecoder();
  readonly Decoder system = Encoding.GetEncoding(0).GetDecoder();
  bool isForeign;

  public override int GetCharCount(byte[] bytes, int index, int count) { return count + 1; }

  public override int GetChars(byte[] bytes, int index, int count, char[] chars, int start) {
    int at = start;
    for (int end = index + count; index < end; ) {
      int lineEnd = Array.IndexOf(bytes, (byte)10, index, end - index);
      int length = (lineEnd < 0 ? end : lineEnd + 1) - index;
      // Both see every byte, since a character may be cut between two calls.
      char[] foreign = new char[length + 4];
      int foreignLength = system.GetChars(bytes, index, length, foreign, 0);
      try {
        if (!isForeign) at += strict.GetChars(bytes, index, length, chars, at);
      } catch (DecoderFallbackException) {
        isForeign = true;
        strict.Reset();
      }
      if (isForeign) {
        Array.Copy(foreign, 0, chars, at, foreignLength);
        at += foreignLength;
      }
      if (lineEnd >= 0) isForeign = false;
      index += length;
    }
    return at - start;
  }
}
`

/** Whether PowerShell might read a program's output itself: in a pipe, a variable or a redirection. */
export const mayCapture = (command: string): boolean => /[|=(>]|\.ps1/i.test(command)

/** Compiles `encoding.cs` once for a conversation. Where a policy forbids that, plain UTF-8 stays. */
export const USE_MIXED_ENCODING = `try {
  $__library = $__folder + '/../encoding.dll';
  if (-not [IO.File]::Exists($__library)) {
    Add-Type -TypeDefinition ([IO.File]::ReadAllText($__folder + '/encoding.cs')) -OutputAssembly ($__folder + '/encoding.dll') -ErrorAction Stop;
    try { [IO.File]::Copy($__folder + '/encoding.dll', $__library) } catch { $__library = $__folder + '/encoding.dll' }
  };
  [Console]::OutputEncoding = [Reflection.Assembly]::Load([IO.File]::ReadAllBytes($__library)).CreateInstance('MixedEncoding')
} catch {}`
