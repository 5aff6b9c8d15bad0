import { api, BASE } from './client'
import type { Frame } from './types'

const EVENTS: Frame['event'][] = [
  'run_started',
  'user_message',
  'assistant_text',
  'reasoning_text',
  'message_amended',
  'tool_call',
  'tool_result',
  'artifact',
  'error',
  'run_ended',
]

/**
 * Delivers each frame after `frameId` once, through any number of broken connections. Returns how to stop.
 * A hidden tab lets its connection go, since a browser has only six for a host.
 */
export function follow(
  threadId: string,
  frameId: string,
  onFrame: (frame: Frame) => void,
  onConnection: (open: boolean) => void,
): () => void {
  let source: EventSource | undefined
  let retry: number | undefined

  function hangUp() {
    source?.close()
    clearTimeout(retry)
  }

  function connect() {
    hangUp()
    if (document.hidden) return
    source = new EventSource(`${BASE}/threads/${threadId}/stream?after=${frameId}`)
    source.onopen = () => onConnection(true)
    for (const event of EVENTS) source.addEventListener(event, hear)
  }

  function hear(message: Event) {
    if (message instanceof MessageEvent) {
      frameId = message.lastEventId
      onFrame({ ...JSON.parse(message.data), event: message.type })
      return
    }
    // An `error` with no data is the connection's own. Asking who we are renews the token, or signs us out.
    hangUp()
    onConnection(false)
    retry = window.setTimeout(connect, 1000 + 1000 * Math.random())
    api('GET', '/auth/me').catch(() => {})
  }

  connect()
  document.addEventListener('visibilitychange', connect)
  return () => {
    document.removeEventListener('visibilitychange', connect)
    hangUp()
  }
}
