import { onUnmounted, reactive } from 'vue'
import { report } from '../../report'
import { explain } from '../../wording'

export interface Upload {
  name: string
  share: number
  cancel: () => void
}

type Send = (file: File, onProgress: (share: number) => void, signal: AbortSignal) => Promise<unknown>

/** Sends files one after another, which leaves the browser's few connections to the rest of the page. */
export function useUploads(send: Send) {
  const uploads = reactive<Upload[]>([])
  let queue: Promise<unknown> = Promise.resolve()

  function add(file: File) {
    const control = new AbortController()
    const { signal } = control
    const upload = reactive({ name: file.name, share: 0, cancel: () => control.abort() })
    const forget = () => uploads.includes(upload) && uploads.splice(uploads.indexOf(upload), 1)
    signal.addEventListener('abort', forget)
    uploads.push(upload)
    queue = queue
      .then(() => signal.aborted || send(file, (share) => (upload.share = share), signal))
      .catch((error) => signal.aborted || report(`${file.name}: ${explain(error)}`))
      .finally(forget)
  }

  function warn(event: Event) {
    if (uploads.length) event.preventDefault()
  }
  addEventListener('beforeunload', warn)
  onUnmounted(() => removeEventListener('beforeunload', warn))

  return { uploads, add: (files: Iterable<File>) => [...files].forEach(add) }
}
