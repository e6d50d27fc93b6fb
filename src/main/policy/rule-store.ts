import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { type Rule, type RuleDraft, storedRule } from '../../shared/rules.ts'
import { JsonFile } from '../files/json-file.ts'
import { checkedMatch } from './added-folders.ts'

/** Every rule of every folder. They live in the app's data, so no project can grant anything. */
export class RuleStore {
  readonly #file: JsonFile<{ rules: Rule[] }>
  readonly #dataDir: string
  readonly #projectOf: (folder: string) => string
  #rules: Rule[] | undefined

  /** `projectOf` gives, for a worktree, the folder of its project, to which its rules belong. */
  constructor(dataDir: string, projectOf = (folder: string) => folder) {
    this.#dataDir = dataDir
    this.#projectOf = projectOf
    this.#file = new JsonFile(
      join(dataDir, 'rules.json'),
      2,
      z.object({ rules: z.array(storedRule) }),
    )
  }

  /** Throws while the file is damaged: going on without it would drop the deny rules. */
  all(): readonly Rule[] {
    return (this.#rules ??= this.#file.read()?.rules ?? [])
  }

  applicable(folder: string, conversationId: string): readonly Rule[] {
    const project = this.#projectOf(folder)
    return this.all().filter(
      (rule) =>
        (rule.folder === project || rule.folder === folder) &&
        (rule.scope === 'folder' || rule.conversationId === conversationId),
    )
  }

  /** The patterns that may not be read, or written, in a folder, in any of its conversations. */
  denied(kind: 'read' | 'write', folder: string): string[] {
    const folders = [folder, this.#projectOf(folder)]
    return this.all().flatMap((rule) =>
      folders.includes(rule.folder) && rule.decision === 'deny' && rule.match.kind === kind
        ? rule.match.pattern
        : [],
    )
  }

  add(drafts: RuleDraft[], folder: string, conversationId?: string): void {
    const rules = [...this.all()]
    for (const draft of drafts) {
      const rule = {
        ...draft,
        match: checkedMatch(draft.match, this.#projectOf(folder), this.#dataDir),
        folder: this.#projectOf(folder),
        ...(draft.scope === 'conversation' && { conversationId }),
      }
      const isSame = ({ id: _id, createdAt: _at, ...other }: Rule) => isDeepStrictEqual(other, rule)
      if (!rules.some(isSame)) rules.push({ ...rule, id: randomUUID(), createdAt: Date.now() })
    }
    this.#save(rules)
  }

  remove(id: string): void {
    this.#save(this.all().filter((rule) => rule.id !== id))
  }

  forgetConversation(id: string): void {
    this.#save(this.all().filter((rule) => rule.conversationId !== id))
  }

  move(from: string, to: string): void {
    this.#save(this.all().map((rule) => (rule.folder === from ? { ...rule, folder: to } : rule)))
  }

  copyDenials(from: string, to: string): void {
    const denials = this.all().filter(
      ({ folder, scope, decision }) => folder === from && scope === 'folder' && decision === 'deny',
    )
    this.add(
      denials.map(({ decision, scope, match }) => ({ decision, scope, match })),
      to,
    )
  }

  /** Removes all that is allowed in a folder. */
  revoke(folder: string): void {
    this.#save(this.all().filter((rule) => rule.folder !== folder || rule.decision === 'deny'))
  }

  #save(rules: Rule[]): void {
    if (isDeepStrictEqual(rules, this.all())) return
    this.#file.write({ rules })
    this.#rules = rules
  }
}
