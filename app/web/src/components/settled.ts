import { type Ref, ref, watch } from 'vue'

/** Follows a field once the typing in it pauses. */
export function useSettled(typed: Ref<string>): Readonly<Ref<string>> {
  const settled = ref(typed.value)
  watch(typed, (text, _, onStale) => {
    const timer = setTimeout(() => (settled.value = text.trim()), 250)
    onStale(() => clearTimeout(timer))
  })
  return settled
}
