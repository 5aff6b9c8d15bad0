import { onUnmounted, ref, watch } from 'vue'

/** Keeps a scrolling element at its end as it or its content changes size, until the person scrolls up. */
export function useStickyEnd() {
  const scroller = ref<HTMLElement>()
  const stuck = ref(true)
  let lastTop = 0

  function toEnd() {
    stuck.value = true
    scroller.value?.scrollTo(0, scroller.value.scrollHeight)
  }

  const sizes = new ResizeObserver(() => stuck.value && toEnd())
  watch(scroller, (view) => {
    if (!view) return
    for (const element of [view, ...view.children]) sizes.observe(element)
    view.addEventListener('scroll', () => {
      if (view.scrollHeight - view.scrollTop - view.clientHeight < 8) stuck.value = true
      else if (view.scrollTop < lastTop) stuck.value = false
      lastTop = view.scrollTop
    })
  })
  onUnmounted(() => sizes.disconnect())
  return { scroller, stuck, toEnd }
}
