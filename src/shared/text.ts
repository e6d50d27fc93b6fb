/** At most `length` characters: the beginning and the end, with the cut marked. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text
  const mark = (count: number): string => `\n... (${count} characters left out) ...\n`
  const half = Math.max(0, Math.floor((length - mark(text.length).length) / 2))
  const clipped =
    text.slice(0, half) + mark(text.length - 2 * half) + text.slice(text.length - half)
  return clipped.toWellFormed()
}

/** The first `length` characters, and an ellipsis if there are more. */
export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text

/** An amount of money, with more digits where it is under a cent. */
export const dollars = (amount: number): string =>
  amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)
