import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { type Rule, type RuleDraft, storedRule } from '../../shared/rules.ts'
import { JsonFile } from '../files/json-file.ts'

/** Every rule of every folder. They live in the app's data, so no project can grant anything. */
export class RuleStore {
  readonly #file: JsonFile<{ rules: Rule[] }>
  #rules: Rule[] | undefined

  constructor(dataDir: string) {
    this.#file = new JsonFile(
      join(dataDir, 'rules.json'),
      1,
      z.object({ rules: z.array(storedRule) }),
    )
  }

  /** Throws while the file is damaged: going on without it would drop the deny rules. */
  all(): readonly Rule[] {
    return (this.#rules ??= this.#file.read()?.rules ?? [])
  }

  applicable(folder: string, conversationId: string): readonly Rule[] {
    return this.all().filter(
      (rule) =>
        rule.folder === folder &&
        (rule.scope === 'folder' || rule.conversationId === conversationId),
    )
  }

  add(drafts: RuleDraft[], folder: string, conversationId?: string): void {
    const rules = [...this.all()]
    for (const draft of drafts) {
      const rule = { ...draft, folder, ...(draft.scope === 'conversation' && { conversationId }) }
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

  #save(rules: Rule[]): void {
    if (rules.length === this.all().length) return
    this.#file.write({ rules })
    this.#rules = rules
  }
}
