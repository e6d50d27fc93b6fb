import { hash } from 'node:crypto'
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { Activity, ConversationSummary } from '../../shared/conversation.ts'
import type { StoredImage } from '../../shared/log.ts'
import type { Image } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import { JsonFile } from '../files/json-file.ts'
import { replaceFile } from '../files/replace-file.ts'

const about = z.object({
  folder: z.string(),
  title: z.string(),
  createdAt: z.number(),
  worktreeOf: z.string().optional(),
  /** The call that started this sub-agent. */
  parent: z.object({ conversationId: z.string(), callId: z.string() }).optional(),
})
export type About = z.infer<typeof about>

const drafts = z.object({
  text: z.string(),
  plan: z.object({ proposed: z.string(), text: z.string() }).optional(),
})
type Drafts = z.infer<typeof drafts>

/** One conversation's folder in the app's data. */
export class ConversationFiles {
  readonly id: string
  readonly directory: string
  readonly logPath: string
  readonly #aboutFile: JsonFile<About>
  readonly #draftFile: JsonFile<Drafts>
  readonly #imagesDir: string
  #about: About | undefined

  constructor(directory: string) {
    this.id = basename(directory)
    this.directory = directory
    this.logPath = join(directory, 'log.jsonl')
    this.#aboutFile = new JsonFile(join(directory, 'about.json'), 1, about)
    this.#draftFile = new JsonFile(join(directory, 'draft.json'), 1, drafts)
    this.#imagesDir = join(directory, 'images')
  }

  get about(): About {
    this.#about ??= this.#aboutFile.read()
    if (!this.#about) throw new UserError('conversation:missing')
    return this.#about
  }

  set about(value: About) {
    this.#aboutFile.write(value)
    this.#about = value
  }

  get draft(): string {
    return this.#draftFile.read()?.text ?? ''
  }

  set draft(text: string) {
    if (text !== this.draft) this.#draftFile.write({ text, plan: this.editedPlan })
  }

  /** The person's version of the plan that they edited last. */
  get editedPlan(): Drafts['plan'] {
    return this.#draftFile.read()?.plan
  }

  set editedPlan(plan: Drafts['plan']) {
    this.#draftFile.write({ text: this.draft, plan })
  }

  summary(activity: Activity): ConversationSummary {
    const { folder, title, worktreeOf, createdAt } = this.about
    const updatedAt = statSync(this.logPath, { throwIfNoEntry: false })?.mtimeMs ?? createdAt
    return { id: this.id, folder, title, worktreeOf, updatedAt, activity }
  }

  /** Nothing was ever typed, sent or named here. */
  get isUntouched(): boolean {
    return !this.about.title && !this.about.worktreeOf && !existsSync(this.logPath) && !this.draft
  }

  /** Whose undo data a call's changes are. A sub-agent's belong to its parent. */
  captureOwner(callId: string): { conversationId: string; callId: string } {
    const { parent } = this.about
    return parent
      ? { conversationId: parent.conversationId, callId: `${this.id}-${callId}` }
      : { conversationId: this.id, callId }
  }

  storeImage({ mediaType, base64 }: Image): StoredImage {
    const bytes = Buffer.from(base64, 'base64')
    const name = hash('sha256', bytes)
    replaceFile(join(this.#imagesDir, name), bytes)
    return { hash: name, mediaType }
  }

  /** Undefined if the file is gone, which must not cost the rest of the conversation. */
  loadImage({ hash: name, mediaType }: StoredImage): Image | undefined {
    const path = join(this.#imagesDir, name)
    return existsSync(path) ? { mediaType, base64: readFileSync(path, 'base64') } : undefined
  }

  copyImagesTo(other: ConversationFiles): void {
    if (existsSync(this.#imagesDir)) cpSync(this.#imagesDir, other.#imagesDir, { recursive: true })
  }
}
