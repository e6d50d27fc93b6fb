import type { ImageType } from '../../../shared/models.ts'

const SIGNATURES: [ImageType, RegExp][] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a.{0,6}[\0-\x08]/s],
  ['image/webp', /^RIFF.{4}WEBP/s],
]

/** By content, since a provider rejects an image whose name gave it the wrong type. */
export function imageTypeOf(head: Buffer): ImageType | undefined {
  const start = head.toString('latin1', 0, 16)
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0]
}
