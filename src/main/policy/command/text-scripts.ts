// The little languages of sed and awk can write files and run commands. Most uses do neither.
import { hasOption, operandsOf, valuesOf } from './options.ts'
import { textsOf, type Word } from './words.ts'

/** Brackets may not hold the delimiter, because seds differ over whether it ends them. */
const regexUpTo = (end: string) =>
  String.raw`(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^\]${end}\n[])*\]|[^\\${end}\n[])*${end}`
const PLACE = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/${regexUpTo('/')}I?)`
const REPLACE = ['/', '|', '#', '@', ',', '!']
  .map((sign) => `\\${sign}`)
  .map((end) => String.raw`s${end}${regexUpTo(end)}(?:\\[^]|[^\\${end}\n])*${end}[gipI\d]*`)
  .join('|')
const ACTION = String.raw`(?:(?:[pdq=nNDPGHhgxl]|${REPLACE}) *(?=[;}\n]|$)|[{}]|[aic](?:\\\n|[\\ ])(?:\\[^]|[^\\\n])*)`
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${PLACE}(?:,${PLACE})?)? *!? *${ACTION}[\s;]*`,
  'gy',
)
const MAX_SCRIPT_LENGTH = 10_000

export const SED_VALUED = '-e -f -l --expression --file'

export function isSimpleSed(args: Word[]): boolean {
  if (hasOption(args, '-f --file')) return false
  const isPlainOption = (text: string) => /^(-[nErsuz]*(e|i[\w.]*)?|--in-place|--quiet)$/.test(text)
  if (!args.every(({ text }) => !text.startsWith('-') || isPlainOption(text))) return false
  const given = valuesOf(args, '-e')
  const scripts =
    given.length > 0
      ? given
      : operandsOf(args)
          .filter(({ text }) => text)
          .slice(0, 1)
  // In `-ie` the e is a suffix for the backup, so the script could be any operand.
  if (args.some(({ text }) => /^-\w*i.*e/.test(text))) return false
  return (
    scripts.length > 0 &&
    textsOf(scripts).every(
      (script) => script.length <= MAX_SCRIPT_LENGTH && script.replace(SED_COMMAND, '') === '',
    )
  )
}

/** `perhaps` where a `>` or `|` after a print may be a comparison, or part of a string. */
export function awkOnlyReads(args: Word[]): 'surely' | 'perhaps' | 'no' {
  const script = operandsOf(args, '-F -v')[0]?.text ?? ''
  const hasOtherOption = args.some(({ text }) => /^-[^Fv]/.test(text))
  if (hasOtherOption || /system|getline|ARGV|ENVIRON|@|\\\n|\/inet/.test(script)) return 'no'
  const afterPrint = script.includes('print') ? script.slice(script.indexOf('print')) : ''
  if (!/[>|]/.test(afterPrint)) return 'surely'
  return /print[^;}]*[>|]/.test(afterPrint.replace(/"[^"]*"/g, '')) ? 'no' : 'perhaps'
}
