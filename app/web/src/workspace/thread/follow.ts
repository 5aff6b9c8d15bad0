import { addressOf, randomKey } from '../../api/client'
import { EVENTS, type Frame } from './frames'

// HTTP/1.1 gives a browser six connections to a host for all its tabs. So only the tab that was used last keeps one
// open. Other visible tabs catch up in short visits, and hidden ones when they are shown again.
const VISIT_MS = 300
const PAUSE_MS = 700
const MAX_SLOWDOWN = 4 // visits and pauses grow while nothing comes, since a busy server may need longer than a visit
const GATHER_MS = 30 // frames come in bursts, and each burst is to be rendered once
const RENEW_MS = 15_000 // also ends a connection that died unnoticed while the computer slept
const HOLDER = 'streaming tab'
const thisTab = randomKey()

const claim = () => localStorage.setItem(HOLDER, thisTab)
const holds = () => localStorage.getItem(HOLDER) === thisTab

export interface Listener {
  hear: (frame: Frame, frameId: string) => void
  connected: (open: boolean) => void
}

/** Delivers each frame after `frameId` once, through any number of broken connections. Returns how to stop. */
export function follow(threadId: string, frameId: string, listener: Listener): () => void {
  let source: EventSource | undefined
  let timer: number | undefined
  let slowdown = 1
  const gathered: [Frame, string][] = []

  function hangUp() {
    source?.close()
    clearTimeout(timer)
  }

  function connectIn(delay: number) {
    hangUp()
    timer = window.setTimeout(connect, delay)
  }

  function connect() {
    hangUp()
    if (document.hidden) return
    source = new EventSource(addressOf(`/threads/${threadId}/stream`, { after: frameId }))
    source.onopen = () => {
      listener.connected(true)
      stay(Date.now())
    }
    for (const event of EVENTS) source.addEventListener(event, hear)
  }

  function stay(since: number) {
    timer = window.setTimeout(() => {
      if (!holds()) giveWay()
      else if (Date.now() - since > RENEW_MS) connect()
      else stay(since)
    }, VISIT_MS * slowdown)
  }

  function giveWay() {
    connectIn(PAUSE_MS * slowdown)
    slowdown = Math.min(2 * slowdown, MAX_SLOWDOWN)
  }

  /** The listener may stop at any frame, which empties the list. */
  function deliver() {
    for (let next; (next = gathered.shift()); ) listener.hear(...next)
  }

  function hear(message: Event) {
    if (message instanceof MessageEvent) {
      frameId = message.lastEventId || frameId // a place in a queue has none
      slowdown = 1
      if (!gathered.length) setTimeout(deliver, GATHER_MS)
      gathered.push([{ ...JSON.parse(message.data), event: message.type }, frameId])
    } else {
      // An `error` with no data is the connection's own.
      connectIn(1000 + 1000 * Math.random())
      listener.connected(false)
    }
  }

  if (document.hasFocus()) claim()
  connect()
  addEventListener('focus', claim)
  document.addEventListener('visibilitychange', connect)
  return () => {
    removeEventListener('focus', claim)
    document.removeEventListener('visibilitychange', connect)
    hangUp()
    gathered.length = 0
  }
}
