import { addressOf, api, signedIn } from '../api/client'
import { Problem, unreachable } from '../api/problem'
import type { Schema } from '../api/types'

/** The request's text as it was sent, which parsing it as JSON would not keep. */
export function sentText(callId: string): Promise<string> {
  return signedIn(async () => {
    const response = await fetch(addressOf(`/audit/calls/${callId}/request`)).catch(() => Promise.reject(unreachable()))
    if (response.ok) return response.text()
    const { code, detail } = await response.json()
    throw new Problem(code, detail, response.status)
  })
}

export function indented(sent: string): string {
  return JSON.stringify(JSON.parse(sent), null, 2)
}

/** The calls before and after this one that have its purpose: a reply is compared with a reply, not with a title. */
export async function neighboursOf({ id, thread_id, purpose }: Schema<'CallsRow'>) {
  const calls = await api.all('/audit/calls', { thread_id, purpose } as object)
  const index = calls.findIndex((call) => call.id === id)
  return { previous: calls[index - 1]?.id, next: calls[index + 1]?.id }
}
