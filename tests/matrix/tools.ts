import { compiledTools } from './compiled.ts'
import { javascriptTools } from './javascript.ts'
import { pythonTools } from './python.ts'
import { serviceTools } from './services.ts'

export const TOOLS = [...javascriptTools, ...pythonTools, ...compiledTools, ...serviceTools]
