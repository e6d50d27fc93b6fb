import { useEffect, useEffectEvent } from 'react'
import type { CommandId } from '../../shared/commands.ts'

/** In the order in which they were mounted. The newest that answers a command gets it. */
const answerers: { id: CommandId; run(): void }[] = []

export const canRunCommand = (id: CommandId): boolean => answerers.some((one) => one.id === id)

export const runCommand = (id: CommandId): void => answerers.findLast((one) => one.id === id)?.run()

/** Answers a command of the menus, the palette and the keyboard while the component is mounted. */
export function useCommand(id: CommandId, handler: () => void): void {
  const run = useEffectEvent(handler)
  useEffect(() => {
    const answerer = { id, run: () => run() }
    answerers.push(answerer)
    return () => void answerers.splice(answerers.indexOf(answerer), 1)
  }, [id])
}
