import { z } from 'zod'
import type { Described } from '../../shared/extensions.ts'
import { defineTool, type PreparedCall, type Tool, type ToolContext } from './tool.ts'

/** A named sub-agent: its instructions, and the tools that it is held to. */
export interface Role extends Described {
  body: string
  mayUse(tool: string): boolean
}

export interface Job {
  title: string
  prompt: string
  role?: Role
}

const input = z.object({ title: z.string().trim().min(1), prompt: z.string().trim().min(1) })
const description =
  'Hand a self-contained job to a sub-agent, which sees only your prompt, and get its report. Several run at once.'

function prepare(job: Job, { delegate }: ToolContext): PreparedCall {
  if (!delegate) throw new Error('A sub-agent cannot start another. Do the work yourself.')
  // Each call that the sub-agent makes passes the gate on its own.
  return { effects: [], run: (context) => delegate(job, context) }
}

export const task = defineTool({ name: 'task', description, input, isConcurrent: true, prepare })

/** Takes the place of `task` where there are named sub-agents. */
export const taskWithRoles = (roles: readonly Role[]): Tool =>
  defineTool({
    name: 'task',
    description: [
      `${description} Name an agent where one fits:`,
      ...roles.map((role) => `- ${role.name}: ${role.description}`),
    ].join('\n'),
    input: input.extend({ agent: z.enum(roles.map(({ name }) => name)).optional() }),
    aliases: { subagent_type: 'agent', description: 'title' },
    isConcurrent: true,
    prepare: ({ agent, ...job }, context) =>
      prepare({ ...job, role: roles.find(({ name }) => name === agent) }, context),
  })
