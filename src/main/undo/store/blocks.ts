// Bulky content is kept as a list of blocks, so that a new version costs only the blocks that differ.
import { createCipheriv, hash as digest, randomBytes } from 'node:crypto'
import { readSync } from 'node:fs'

export const BLOCK_BYTES = 256 * 1024

export interface Block {
  hash: string
  /** Tells a changed block from an unchanged one several times faster than the hash. */
  print: string
  /** The file of the store that holds it, and where. */
  pack: string
  offset: number
}

export interface BlockList {
  /** Of the prints. It is secret, so no content can be made to have another's print. */
  key: string
  blocks: Block[]
}

const NONCE = Buffer.alloc(12)

function printOf(key: Buffer, bytes: Uint8Array): string {
  const gmac = createCipheriv('aes-128-gcm', key, NONCE).setAAD(bytes)
  gmac.final()
  return gmac.getAuthTag().toString('base64url')
}

export const hashOf = (bytes: Uint8Array): string => digest('sha256', bytes, 'base64url')

/** The dot keeps it apart from the hash of any plain content. */
export const hashOfList = ({ blocks }: BlockList): string =>
  `blocks.${hashOf(Buffer.from(blocks.map(({ hash }) => hash).join()))}`

export function* blocksOfBytes(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) yield bytes.subarray(at, at + BLOCK_BYTES)
}

/** Each block is good only until the next is asked for. A file that keeps growing ends at `size`. */
export function* blocksOfFile(fd: number, size: number): Generator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES)
  for (let at = 0; at < size; at += BLOCK_BYTES) {
    const length = readSync(fd, buffer, 0, Math.min(BLOCK_BYTES, size - at), at)
    if (length > 0) yield buffer.subarray(0, length)
    if (length < BLOCK_BYTES) return
  }
}

/** Takes over the blocks that `earlier` has at the same place, and has `keep` store the others. */
export function listBlocks(
  source: Iterable<Uint8Array>,
  earlier: BlockList | undefined,
  keep: (bytes: Uint8Array) => Pick<Block, 'pack' | 'offset'>,
): { list: BlockList; size: number } {
  const key = earlier ? Buffer.from(earlier.key, 'base64url') : randomBytes(16)
  const blocks: Block[] = []
  let size = 0
  for (const bytes of source) {
    const print = printOf(key, bytes)
    const known = earlier?.blocks[blocks.length]
    blocks.push(known?.print === print ? known : { hash: hashOf(bytes), print, ...keep(bytes) })
    size += bytes.length
  }
  return { list: { key: key.toString('base64url'), blocks }, size }
}
