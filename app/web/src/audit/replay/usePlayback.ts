import { onUnmounted, ref, watch } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'

const STEP_MS = 700
/** Each read is an entry in the audit log, so a drag reads only where it rests. */
const REST_MS = 120

/** The version under the slider, and the thread as it stood there. */
export function usePlayback(threadId: string, start: number, last: number, erased: boolean) {
  const version = ref(start)
  const rested = ref(start)
  const playing = ref(false)
  let resting: ReturnType<typeof setTimeout> | undefined
  let stepping: typeof resting

  const stood = useLoaded(async () => {
    const query = { at_version: rested.value }
    if (erased) return null
    const [moment, messages] = await Promise.all([
      api.get(`/audit/threads/${threadId}`, query),
      api.all(`/audit/threads/${threadId}/messages`, query),
    ])
    return { moment, messages }
  })

  watch(version, () => {
    clearTimeout(resting)
    resting = setTimeout(() => (rested.value = version.value), REST_MS)
  })

  // A step waits until the one before it is shown.
  watch([playing, version, () => stood.value, () => stood.error], () => {
    clearTimeout(stepping)
    if (version.value === last || stood.error) playing.value = false
    const shown = erased || stood.value?.moment.version === version.value
    if (playing.value && shown) stepping = setTimeout(() => version.value++, STEP_MS)
  })

  onUnmounted(() => [resting, stepping].forEach(clearTimeout))

  function seek(to: number) {
    playing.value = false
    version.value = Math.min(Math.max(to, 1), last)
  }

  function toggle() {
    if (!playing.value && version.value === last) version.value = 1
    playing.value = !playing.value
  }

  return { version, playing, stood, seek, toggle }
}
