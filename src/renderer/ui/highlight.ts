import { useEffect, useEffectEvent, useState } from 'react'
import { type Language, languageOf } from './languages.ts'

export { languageOf }

/** Longer text stays plain. */
const MAX_LENGTH = 300_000
/** The pause between two passes over text that is still growing. */
const REFRESH_MS = 400
/** The grammars take tens of megabytes, so a worker with nothing to do is ended. */
const WORKER_IDLE_MS = 60_000

export interface Token {
  content: string
  color?: string
}

export interface HighlightJob {
  id: number
  text: string
  language: Language
}

export interface HighlightResult {
  id: number
  lines: Token[][]
}

const waiting = new Map<number, (lines: Token[][]) => void>()
let lastId = 0
let worker: Worker | undefined
let idleTimer: number | undefined

function endWorker() {
  worker?.terminate()
  worker = undefined
}

function startWorker(): Worker {
  const started = new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' })
  started.addEventListener('message', ({ data }: MessageEvent<HighlightResult>) => {
    waiting.get(data.id)?.(data.lines)
    waiting.delete(data.id)
    if (waiting.size === 0) idleTimer = window.setTimeout(endWorker, WORKER_IDLE_MS)
  })
  return started
}

function highlight(text: string, language: Language): Promise<Token[][]> {
  clearTimeout(idleTimer)
  worker ??= startWorker()
  const id = ++lastId
  worker.postMessage({ id, text, language } satisfies HighlightJob)
  return new Promise((resolve) => waiting.set(id, resolve))
}

/**
 * The tokens of each line, worked out in a worker. They arrive late and, while the text changes,
 * belong to an earlier version of it. `name` is a language's name, an extension or a path.
 */
export function useHighlight(text: string, name = ''): Token[][] | undefined {
  const language = text.length <= MAX_LENGTH ? languageOf(name) : undefined
  const [done, setDone] = useState<{ text: string; language: Language; lines: Token[][] }>()
  const isStale = done?.text !== text || done.language !== language
  const latestText = useEffectEvent(() => text)

  useEffect(() => {
    if (!language || !isStale) return undefined
    let isWanted = true
    const refresh = async (source: string) => {
      const lines = await highlight(source, language)
      if (isWanted) setDone({ text: source, language, lines })
    }
    const timer = setTimeout(() => void refresh(latestText()), done ? REFRESH_MS : 0)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [language, isStale, done])

  return language && done?.lines
}
