import type { Image } from '../../../shared/models.ts'
import type { PageRequest } from '../read/line-page.ts'
import { cleanEnd } from '../text/cut.ts'

/** A PDF's page or a notebook's cell. */
export interface Part {
  heading: string
  text: string
  /** Each is made only if it is shown. */
  pictures: (() => Image | Promise<Image>)[]
}

export interface Parts {
  unit: 'page' | 'cell'
  count: number
  /** Counts from 1. */
  at(number: number): Part
}

/** `offset` and `limit` count parts. `maxImages` is 0 for a model that takes none. */
export type PartsRequest = PageRequest & { maxImages: number }

export interface Excerpt {
  text: string
  images: Image[]
  /** Nothing was left for a later call. */
  isWhole: boolean
}

const ROOM_FOR_IMAGE_NOTE = 100

function imageNote(first: number, shown: number, all: number, maxImages: number): string {
  if (all === 0) return ''
  if (maxImages === 0) return '(This holds a picture, and this model takes no images.)'
  const which = shown > 1 ? `images ${first} to ${first + shown - 1}` : `image ${first}`
  return `(See ${which}.${shown < all ? ` ${all - shown} more are not shown.` : ''})`
}

/** As many whole parts as fit. Only a part that no result could hold is cut. */
export async function excerptOf(parts: Parts, request: PartsRequest): Promise<Excerpt> {
  const { unit, count } = parts
  const { offset, limit, column, maxImages } = request
  const images: Image[] = []
  if (count === 0) return { text: `(There are no ${unit}s.)`, images, isWhole: true }
  if (offset > count) throw new Error(`offset ${offset} is past the last ${unit}, ${count}.`)

  const blocks: string[] = []
  let { room } = request
  let next = offset
  let isCut = false
  for (; next <= count && next - offset < limit && !isCut; next++) {
    const { heading, text: whole, pictures } = parts.at(next)
    const isFirst = next === offset
    const skipped = isFirst ? column - 1 : 0
    if (skipped > whole.length) throw new Error(`column is past the end of ${unit} ${next}.`)
    const text = whole.slice(skipped)
    room -= heading.length + ROOM_FOR_IMAGE_NOTE
    const hasTooMany = maxImages > 0 && images.length + pictures.length > maxImages
    if (!isFirst && (text.length > room || hasTooMany)) break

    const end = cleanEnd(text, room)
    const shown = skipped > 0 ? [] : pictures.slice(0, maxImages)
    const note =
      skipped === 0 && imageNote(images.length + 1, shown.length, pictures.length, maxImages)
    for (const picture of shown) images.push(await picture())
    blocks.push([`--- ${heading} ---`, text.slice(0, end), note].filter(Boolean).join('\n'))
    room -= end
    isCut = end < text.length
    if (isCut)
      blocks.push(`(This ${unit} goes on. Use offset=${next}, column=${skipped + end + 1}.)`)
  }
  if (next <= count) {
    blocks.push(
      `... (${count - next + 1} more ${unit}s. offset and limit count ${unit}s: the next is offset=${next}.)`,
    )
  }
  return { text: blocks.join('\n\n').toWellFormed(), images, isWhole: !isCut && next > count }
}
