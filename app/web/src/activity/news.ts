import type { Activity } from './activity'

export interface News {
  kind: 'replied' | 'failed' | 'waiting'
  id: string
  threadId?: string
}

/** What a person should be told of. A run that ends with a request is told of as that request. */
export function newsBetween(before: Activity, now: Activity): News[] {
  const over = new Set(before.threads.filter((thread) => thread.exit_reason).map((thread) => thread.run_id))
  const known = new Set(before.threads.map((thread) => thread.thread_id))
  const ended = now.threads.flatMap(({ thread_id, run_id, exit_reason }, index): News[] => {
    // An old thread enters the list at its end when another is deleted.
    const old = !known.has(thread_id) && known.size > 0 && !now.threads.slice(index).some((t) => known.has(t.thread_id))
    if (old || !run_id || !exit_reason || over.has(run_id) || ['pending', 'cancelled'].includes(exit_reason)) return []
    return [{ kind: exit_reason === 'normal' ? 'replied' : 'failed', id: run_id, threadId: thread_id }]
  })
  const waiting = now.waiting.filter((id) => !before.waiting.includes(id))
  return [...ended, ...waiting.map((id): News => ({ kind: 'waiting', id }))]
}
