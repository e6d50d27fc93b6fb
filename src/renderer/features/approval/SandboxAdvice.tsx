import { useEffect, useState } from 'react'
import type { SandboxStatus } from '../../../shared/sandbox.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'

export function SandboxAdvice() {
  const [status, setStatus] = useState<SandboxStatus>()
  useEffect(() => void request('sandbox:status').then(setStatus), [])
  return status?.isAvailable === false && <p className="approval-note">{say(status.advice)}</p>
}
