import './code.css'

/** What draws nothing, or reorders its neighbours. Tabs, line feeds and emoji joiners are left. */
const UNSEEN =
  /((?![\t\n])(?!(?<=\p{Emoji})\uFE0F)(?!(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D\p{Extended_Pictographic})[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u

const nameOf = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`

/** Text whose control and direction characters are shown by their number, not obeyed. */
export function VisibleText({ text }: { text: string }) {
  return text.split(UNSEEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="unseen-character">
        {nameOf(part)}
      </span>
    ),
  )
}
