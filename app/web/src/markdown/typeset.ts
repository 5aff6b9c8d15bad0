import { shallowRef, watchEffect } from 'vue'

export type Job = { tex: string; display: boolean } | { code: string; language: string }

const QUIET_MS = 120

let worker: Worker | undefined

/**
 * The HTML of a formula or of highlighted code, once its source has stopped growing. Until then, and if it cannot be
 * made, there is none. A worker makes it, so neither loading the libraries nor running them holds up the page.
 */
export function useTypeset(describe: () => Job | undefined) {
  const html = shallowRef<string>()
  let delay = 0
  watchEffect((onStale) => {
    const job = describe()
    html.value = undefined
    if (!job) return
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = ({ data }) => (html.value = data)
    const timer = setTimeout(() => {
      worker ??= new Worker(new URL('./typeset.worker.ts', import.meta.url), { type: 'module' })
      worker.postMessage(job, [port2])
    }, delay)
    delay = QUIET_MS
    onStale(() => {
      clearTimeout(timer)
      port1.close()
    })
  })
  return html
}
