import { onUnmounted, reactive, ref } from 'vue'
import { api, everything, Problem } from '../api/client'
import { follow } from '../api/follow'
import type { Artifact, Frame, Thread, Transcript } from '../api/types'
import { report } from '../report'
import { type Conversation, fold } from './fold'
import { loadThreads } from './threads'

/** Loads a thread and keeps it current for as long as the calling component lives. */
export function useThread(id: string | undefined) {
  const path = `/threads/${id}`
  const thread = ref<Thread>()
  const conversation = reactive<Conversation>({ messages: [], running: false })
  const artifacts = ref<Artifact[]>([])
  const earlier = ref<string | null>(null)
  const connected = ref(true)
  const failure = ref<unknown>()
  let stop: (() => void) | undefined
  let gone = false

  async function loadPage(query = ''): Promise<Transcript> {
    const page = await api<Transcript>('GET', `${path}/messages?order=newest_first&limit=100${query}`)
    conversation.messages.unshift(...page.items.reverse())
    earlier.value = page.next
    return page
  }

  async function loadArtifacts() {
    artifacts.value = await everything<Artifact>(`${path}/artifacts`)
  }

  function hear(frame: Frame) {
    fold(conversation, frame)
    if (frame.event === 'artifact') loadArtifacts().catch(report)
    if (frame.event === 'run_started') loadThreads().catch(report)
  }

  function onConnection(open: boolean) {
    connected.value = open
    if (open) return
    api('GET', path).catch((error) => {
      if (!(error instanceof Problem) || error.status !== 404) return
      stop?.() // it was deleted or erased
      Object.assign(conversation, { messages: [], running: false })
      failure.value = error
      thread.value = undefined
      connected.value = true
      loadThreads().catch(report)
    })
  }

  async function open() {
    const [page, details] = await Promise.all([loadPage(), api<Thread>('GET', path)])
    thread.value = details
    conversation.running = page.active_run_id !== null
    const exit = page.last_exit
    conversation.exitReason = exit?.exit_reason
    if (exit?.error_code) conversation.error = { code: exit.error_code, message: exit.error_message }
    if (!gone) stop = follow(details.id, page.frame_id, hear, onConnection)
    await loadArtifacts() // after the frame id was read, so that none is missed in between
  }

  if (id) open().catch((error) => (failure.value = error))
  onUnmounted(() => {
    gone = true
    stop?.()
  })

  async function loadEarlier() {
    const cursor = earlier.value
    earlier.value = null // a second click must not load the page twice
    await loadPage(`&cursor=${cursor}`).catch((error) => {
      earlier.value = cursor
      report(error)
    })
  }

  return { thread, conversation, artifacts, earlier, connected, failure, loadEarlier }
}
