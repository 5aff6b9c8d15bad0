import { shallowRef } from 'vue'
import { api } from '../api/client'
import type { Schema } from '../api/types'
import { me } from '../auth/session'

export type Activity = Schema<'Activity'>

const EVERY_MS = { busy: 2000, idle: 5000 }

/** A new object only when something has changed. */
export const activity = shallowRef<Activity>()

/** One tab asks, and tells the others. */
let tabs: BroadcastChannel | undefined
let askedAt = 0
let heardAt = 0

export function isRunning(thread: Activity['threads'][number] | undefined): boolean {
  return Boolean(thread?.run_id && !thread.exit_reason)
}

export function activityOf(threadId: string) {
  return activity.value?.threads.find((thread) => thread.thread_id === threadId)
}

export async function refreshActivity() {
  const at = (askedAt = Date.now())
  const news = await api.get('/activity').catch(() => undefined) // the next tick tries again
  if (!news) return
  hear({ at, news })
  tabs?.postMessage({ at, news })
}

function hear({ at, news }: { at: number; news: Activity }) {
  if (at < heardAt) return
  heardAt = at
  if (JSON.stringify(news) !== JSON.stringify(activity.value)) activity.value = news
}

export function watchActivity() {
  tabs = new BroadcastChannel(`activity ${me.value?.id}`)
  tabs.onmessage = ({ data }) => hear(data)
  new Worker(new URL('./clock.worker.ts', import.meta.url), { type: 'module' }).onmessage = () => {
    const every = activity.value?.threads.some(isRunning) ? EVERY_MS.busy : EVERY_MS.idle
    if (Date.now() - Math.max(askedAt, heardAt) >= every) void refreshActivity()
  }
  addEventListener('focus', refreshActivity)
  void refreshActivity()
}
