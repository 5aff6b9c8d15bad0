import { onUnmounted, ref } from 'vue'

/** Takes the files that are dropped anywhere on the page. Returns whether some are being dragged over it. */
export function useFileDrop(take: (files: File[]) => void) {
  const dragging = ref(false)
  const listening = new AbortController()

  function onDrag(event: DragEvent) {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    dragging.value = event.type === 'dragover'
    if (event.type === 'drop') take([...event.dataTransfer.files])
  }

  for (const type of ['dragover', 'dragleave', 'drop'] as const)
    addEventListener(type, onDrag, { signal: listening.signal })
  onUnmounted(() => listening.abort())
  return dragging
}
