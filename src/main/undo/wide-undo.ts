import { randomUUID } from 'node:crypto'
import type { ChangeSummary, UndoChoice, UndoOutcome, UndoPlan } from '../../shared/changes.ts'
import { isWithin } from '../files/paths.ts'
import { statsOf } from '../files/stat.ts'
import type { Folder } from '../folder/folder.ts'
import { AddedFolder } from './added-folder.ts'
import { AddedChanges } from './added-store.ts'
import { ProjectUndo } from './project-undo.ts'
import type { CapturedCall } from './undo.ts'

type Found = [AddedFolder, ChangeSummary | null]

/** Undo for a project and the folders added to it. One id stands for a change in all of them. */
export class WideUndo extends ProjectUndo {
  readonly #folder: Folder
  readonly #changes: AddedChanges
  readonly #open = new Map<string, AddedFolder>()

  constructor(folder: Folder) {
    super(folder)
    this.#folder = folder
    this.#changes = new AddedChanges(folder.dataDir)
  }

  get addedRoots(): string[] {
    return [...this.#open.keys()]
  }

  /** Opens an added folder, which then stays open with the project. */
  added(root: string): AddedFolder {
    const added = this.#open.get(root) ?? new AddedFolder(root, this.#folder)
    this.#open.set(root, added)
    return added
  }

  addedUndoIn(dataDir: string): ProjectUndo | undefined {
    return this.#open.values().find(({ folder }) => folder.dataDir === dataDir)?.undo
  }

  /** `roots` are the folders besides the project that the call may write. None lies in another. */
  override async capture<T>(call: CapturedCall & { roots?: string[] }, run: () => Promise<T>) {
    const { roots = [], paths } = call
    if (roots.length === 0) return super.capture(call, run)
    const found: Found[] = []
    const holderOf = (path: string) =>
      isWithin(this.#folder.root, path) ? undefined : roots.find((root) => isWithin(root, path))
    const pathsIn = (root?: string) => paths?.filter((path) => holderOf(path) === root)
    const wrapped = roots
      .filter((root) => pathsIn(root)?.length !== 0)
      .reduce((inner, root) => {
        return async () => {
          const added = this.added(root)
          const { value, changes } = await added.undo.capture(
            { ...call, paths: pathsIn(root) },
            inner,
          )
          found.push([added, changes])
          return value
        }
      }, run)
    const { value, changes } = await super.capture({ ...call, paths: pathsIn(undefined) }, wrapped)
    return { value, changes: this.#join(changes, found) }
  }

  override beginTurn(): void {
    super.beginTurn()
    for (const { undo } of this.#open.values()) undo.beginTurn()
  }

  override async endTurn(conversationId: string) {
    const found = await this.#inEach(this.addedRoots, (undo) => undo.endTurn(conversationId))
    return this.#join(await super.endTurn(conversationId), found)
  }

  override async cutBackground(agentId: string, conversationId: string, goesOn: boolean) {
    const found = await this.#inEach(this.addedRoots, (undo) =>
      undo.cutBackground(agentId, conversationId, goesOn),
    )
    return this.#join(await super.cutBackground(agentId, conversationId, goesOn), found)
  }

  override async backgroundNews(agentId: string) {
    const found = await this.#inEach(this.addedRoots, (undo) => undo.backgroundNews(agentId))
    return this.#join(await super.backgroundNews(agentId), found)
  }

  /** `roots` are the folders besides the project that a command may write. */
  override async exposed(roots: string[] = []) {
    const found = await this.#inEach(roots, (undo) => undo.exposed())
    const theirs = found.flatMap(
      ([added, uncovered]) => added.translate({ files: [], uncovered }).uncovered,
    )
    return [...(await super.exposed()), ...theirs]
  }

  override async recover(conversationId: string, callId: string) {
    const found = await this.#inEach(this.#changes.roots, (undo) =>
      undo.recover(conversationId, callId),
    )
    return this.#join(await super.recover(conversationId, callId), found)
  }

  override async beyondUndo(realPaths: string[], isByFileTool = false) {
    const holders = Map.groupBy(realPaths, (path) =>
      this.#open.values().find((added) => added.owns(path)),
    )
    const uncovered = await super.beyondUndo(holders.get(undefined) ?? [], isByFileTool)
    for (const [added, paths] of holders) {
      if (!added) continue
      const beyond = await added.undo.beyondUndo(paths, isByFileTool)
      uncovered.push(...added.translate({ files: [], uncovered: beyond }).uncovered)
    }
    return uncovered
  }

  override async changedFiles(ids: string[], isStamped?: boolean) {
    const { own, others } = this.#split(ids)
    const net = await super.changedFiles(own, isStamped)
    for (const [added, theirs] of others) {
      const more = await added.undo.changedFiles(theirs, isStamped)
      net.files.push(...added.translate(more).files)
      net.isComplete &&= more.isComplete
    }
    return net
  }

  override async sides(ids: string[], path: string, renamedFrom?: string) {
    const { own, others } = this.#split(ids)
    const [added, theirs = []] = others.find(([each]) => each.owns(path)) ?? []
    if (!added) return super.sides(own, path, renamedFrom)
    const from = renamedFrom && added.inward(renamedFrom)
    return added.undo.sides(theirs, added.inward(path), from)
  }

  override async plannedDiff(ids: string[], path: string) {
    const { own, others } = this.#split(ids)
    const [added, theirs = []] = others.find(([each]) => each.owns(path)) ?? []
    if (!added) return super.plannedDiff(own, path)
    return { ...(await added.undo.plannedDiff(theirs, added.inward(path))), path }
  }

  override async plan(ids: string[]): Promise<UndoPlan> {
    const { own, others } = this.#split(ids)
    const plan = await super.plan(own)
    for (const [added, theirs] of others) {
      const { files, uncovered, git } = added.translate(await added.undo.plan(theirs))
      // A group's name is a path in its own folder.
      const group = (name?: string) => name && added.outward(name)
      plan.files.push(...files.map((file) => ({ ...file, group: group(file.group) })))
      plan.uncovered.push(...uncovered)
      if (git.length > 0) plan.git = [...(plan.git ?? []), ...git]
    }
    return plan
  }

  override async undo(conversationId: string, ids: string[], choice: UndoChoice = {}) {
    const { own, others } = this.#split(ids)
    const outcome: UndoOutcome = await super.undo(conversationId, own, choice)
    const found: Found[] = []
    for (const [added, theirs] of others) {
      const more = await added.undo.undo(
        conversationId,
        theirs,
        await added.choiceIn(theirs, choice),
      )
      found.push([added, more.changes])
      outcome.conflicts.push(...more.conflicts.map(added.outward))
      if (more.problem) outcome.problem ??= more.problem
    }
    return { ...outcome, changes: this.#join(outcome.changes, found) }
  }

  override async share(fromConversationId: string, toConversationId: string): Promise<void> {
    await this.#inEach(this.#changes.roots, (undo) =>
      undo.share(fromConversationId, toConversationId),
    )
    return super.share(fromConversationId, toConversationId)
  }

  override async dispose(): Promise<void> {
    await Promise.all([super.dispose(), ...this.#open.values().map((added) => added.dispose())])
  }

  #inEach<T>(roots: string[], work: (undo: ProjectUndo) => Promise<T>) {
    const present = roots.filter((root) => statsOf(root)).map((root) => this.added(root))
    return Promise.all(
      present.map(async (added) => [added, await work(added.undo)] as [AddedFolder, T]),
    )
  }

  #split(ids: string[]) {
    const { root } = this.#folder
    const parts = ids.flatMap((id) => this.#changes.partsOf(id) ?? { root, id })
    const byRoot = Map.groupBy(parts, (part) => part.root || root)
    const idsIn = (each: string) => byRoot.get(each)?.map(({ id }) => id) ?? []
    const roots = [...byRoot.keys()].filter((each) => each !== root && statsOf(each))
    return {
      own: idsIn(root),
      others: roots.map((each) => [this.added(each), idsIn(each)] as const),
    }
  }

  #join(own: ChangeSummary | null, found: Found[]): ChangeSummary | null {
    const joined = structuredClone(own) ?? { id: randomUUID(), files: [], total: 0, uncovered: [] }
    // The project's own part has no root, so that it follows when the project is moved.
    const parts = own ? [{ root: '', id: own.id }] : []
    for (const [added, changes] of found) {
      if (!changes) continue
      const { files, uncovered, git } = added.translate(changes)
      // A folder around the project has counted the project's files too.
      const twice = isWithin(added.folder.root, this.#folder.root) ? (own?.total ?? 0) : 0
      const total = Math.max(changes.total - twice, files.length)
      if (total + uncovered.length + git.length === 0) continue
      parts.push({ root: added.folder.root, id: changes.id })
      joined.files.push(...files)
      joined.total += total
      const lockFiles = changes.lockFiles?.map(added.outward)
      if (lockFiles) joined.lockFiles = [...(joined.lockFiles ?? []), ...lockFiles]
      joined.uncovered.push(...uncovered)
      if (git.length > 0) joined.git = [...(joined.git ?? []), ...git]
    }
    if (parts.every(({ root }) => root === '')) return own
    this.#changes.add(joined.id, parts)
    return joined
  }
}
