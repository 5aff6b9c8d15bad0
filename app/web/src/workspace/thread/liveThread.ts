import { inject, type InjectionKey, onUnmounted, provide, reactive, ref, watch } from 'vue'
import { activity, activityOf, refreshActivity } from '../../activity/activity'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { Problem } from '../../api/problem'
import type { Schema } from '../../api/types'
import { emptyConversation, fold } from './fold'
import { follow } from './follow'
import type { Frame } from './frames'

const PAGE = { order: 'newest_first', limit: 40 } as const
const KEY: InjectionKey<ReturnType<typeof openThread>> = Symbol('thread')

/** The thread of the page that the calling component is in. */
export function useThread() {
  return inject(KEY) as ReturnType<typeof openThread>
}

export function provideThread(id: string) {
  const thread = openThread(id)
  provide(KEY, thread)
  return thread
}

/** Loads a thread and keeps it current: by its frames while it runs, and by the person's activity while it is idle. */
function openThread(id: string) {
  const conversation = reactive(emptyConversation())
  const earlier = ref<string | null>(null)
  const connected = ref(true)
  const failure = ref<unknown>()
  const details = useLoaded(() => api.get(`/threads/${id}`))
  const requests = useLoaded(() => api.all('/pending-requests', { thread_id: id }))
  const artifacts = useLoaded(() => api.all(`/threads/${id}/artifacts`))
  const ready = ref(false)
  /** Unset while the messages are being loaded. */
  let frameId: string | undefined
  let stopFollowing: (() => void) | undefined
  let loads = 0

  function pause() {
    stopFollowing?.()
    stopFollowing = undefined
  }

  function resume() {
    if (frameId && conversation.running) stopFollowing ??= follow(id, frameId, { hear, connected: noteConnection })
  }

  function hear(frame: Frame, place: string) {
    frameId = place
    fold(conversation, frame)
    if (frame.event === 'artifact') void artifacts.reload()
    if (frame.event === 'rewound') void load()
    if (frame.event === 'run_started') requests.value = []
    if (frame.event === 'run_ended') {
      void Promise.all([requests.reload(), refreshActivity()])
      setTimeout(() => conversation.running || pause(), 200) // the run that recovers it follows at once
    }
  }

  /** Asking for the thread renews a token that has run out, and tells if the thread is gone. */
  function noteConnection(open: boolean) {
    connected.value = open
    if (!open) api.get(`/threads/${id}`).catch((error) => (isGone(error) ? load() : undefined))
  }

  async function load() {
    pause()
    frameId = undefined
    const attempt = ++loads
    try {
      const page = await api.get(`/threads/${id}/messages`, PAGE)
      if (attempt !== loads) return
      // The others are read after the frame id, so that nothing can be missed in between.
      void Promise.all([details.reload(), requests.reload(), artifacts.reload()])
      show(page)
      resume()
    } catch (error) {
      if (attempt !== loads) return
      if (isGone(error) || !ready.value) failure.value = error
      else setTimeout(() => attempt === loads && load(), 2000)
      connected.value = false
    }
  }

  function show({ items, next, frame_id, active_run_id, last_exit }: Schema<'Transcript'>) {
    const overlap = conversation.messages.findIndex((message) => message.id === items.at(-1)?.id)
    if (overlap <= 0) earlier.value = next
    conversation.messages.splice(Math.max(0, overlap), Infinity, ...items.reverse())
    conversation.running = active_run_id !== null
    conversation.runId = active_run_id ?? last_exit?.run_id
    conversation.exitReason = last_exit?.exit_reason
    conversation.error = last_exit?.error_code
      ? { code: last_exit.error_code, message: last_exit.error_message }
      : undefined
    frameId = frame_id ?? undefined
    failure.value = undefined
    ready.value = connected.value = true
  }

  async function loadEarlier() {
    const cursor = earlier.value
    const page = await api.get(`/threads/${id}/messages`, { ...PAGE, cursor })
    if (cursor !== earlier.value) return
    conversation.messages.unshift(...page.items.reverse())
    earlier.value = page.next
  }

  /** This tab has started a run, or closed a request without starting one. */
  function started({ run_id }: { run_id: string | null }) {
    void refreshActivity()
    if (!run_id || !frameId) return void load()
    if (run_id !== conversation.runId) conversation.running = true
    resume()
  }

  async function stop() {
    await api.post(`/threads/${id}/cancel`)
    if (!conversation.running) await load()
  }

  watch(
    () => details.value,
    (known) => (conversation.plan = known?.plan ?? []),
  )
  watch(
    () => activityOf(id)?.title_version,
    () => details.reload(),
  )
  // What happened while the thread was first being loaded is looked at once it is ready.
  watch([activity, ready], ([now]) => {
    if (!now || conversation.running || !ready.value) return
    const answeredElsewhere = requests.value?.some((request) => !now.waiting.includes(request.id))
    if (answeredElsewhere || (activityOf(id)?.run_id ?? undefined) !== conversation.runId) void load()
  })
  onUnmounted(() => {
    loads++
    frameId = undefined
    pause()
  })
  void load()

  const state = { id, conversation, details, requests, artifacts, earlier, connected, ready, failure }
  return { ...state, load, loadEarlier, started, stop }
}

function isGone(error: unknown): boolean {
  return error instanceof Problem && error.status === 404
}
