import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { Folder as FolderService } from '../../../src/main/folder/folder.ts'
import { ProjectUndo } from '../../../src/main/undo/project-undo.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { bash, treeOf } from './harness.ts'

const PERSON = `export GIT_EDITOR=true GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com
  exec 2>/dev/null`

/** `main` and `release` differ in `a`, so that merging them conflicts. */
export const TWO_BRANCHES = `git init -qb main --template=; mkdir pkg; for f in a b c pkg/p; do echo $f >$f; done
  git add .; git commit -qm base; git switch -qc release; echo release >a; echo r >r; echo r >pkg/r
  git add .; git commit -qm release; git switch -q main; echo main >a; git commit -qam main`

/** The person's own work: staged, staged and then edited again, unstaged, intended and untracked. */
export const OWN_WORK = `echo staged >b; git add b; echo more >>b; echo unstaged >c
  echo intent >i; git add -N i; echo untracked >u`

export const COLLECT = 'git reflog expire --expire=now --all; git gc -q --prune=now'

const STATE = `git symbolic-ref -q HEAD; git rev-parse -q --verify HEAD; git ls-files -sv
  git for-each-ref refs/heads refs/tags refs/bisect; git stash list --format='%H %gs'; git --no-optional-locks status | grep -v '^HEAD detached\\|^Not currently'`

/** A folder with git in it or around it. `opened` is the part of it that the app has open. */
export class GitFolder {
  top = tempFolder()
  dataDir = join(tempFolder(), 'folders', 'hash')
  root
  #folder
  #service

  constructor(setUp = TWO_BRANCHES, opened = '') {
    this.root = join(this.top, opened)
    this.person(`mkdir -p ${this.dataDir}\n${setUp}`, this.top)
    onTestFinished(() => this.close())
  }

  get service() {
    this.#folder ??= new FolderService(this.root, this.dataDir, join(this.dataDir, '../..'))
    return (this.#service ??= new ProjectUndo(this.#folder))
  }

  async close() {
    await this.#service?.dispose()
    await this.#folder?.dispose()
    this.#service = this.#folder = undefined
  }

  person = (script, cwd = this.root) => bash(cwd, `${PERSON}\n${script}\ntrue`).trimEnd()

  async command(script, conversationId = 'one', meanwhile = async () => {}) {
    const call = { conversationId, callId: 'call', signal: new AbortController().signal }
    const run = async () => (this.person(script), meanwhile())
    return (await this.service.capture(call, run)).changes
  }

  files = () =>
    Object.fromEntries(
      Object.entries(treeOf(this.top)).filter(([path]) => !/\/\.git(\/|$)/.test(path)),
    )
  gitState = (where = '.') => this.person(`cd ${where}; ${STATE}`)
  state = (where?) => ({ files: this.files(), git: this.gitState(where) })
  plan = (...changes) => this.service.plan(idsOf(changes))
  undo = (changes, choice?) => this.service.undo('one', idsOf([changes].flat()), choice)
}

const idsOf = (changes) => changes.flatMap((each) => each?.id ?? [])
