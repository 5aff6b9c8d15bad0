import { ref, shallowReactive, watchEffect } from 'vue'
import { report } from '../report'
import type { Page } from './types'

export interface Loaded<Value> {
  value: Value | undefined
  error: unknown
  reload: () => Promise<void>
}

/** Loads now, and again when something changes that `load` read before its first await. The last to start wins. */
export function useLoaded<Value>(load: () => Promise<Value>): Loaded<Value> {
  const loaded = shallowReactive<Loaded<Value>>({ value: undefined, error: undefined, reload })
  let started = 0

  async function reload() {
    const attempt = ++started
    const outcome = await load().then(
      (value) => ({ value, error: undefined }),
      (error: unknown) => ({ error }),
    )
    if (attempt === started) Object.assign(loaded, outcome)
  }

  watchEffect(reload)
  return loaded
}

export interface Paged<Item> extends Loaded<Page<Item>> {
  more: () => Promise<void>
}

/** A list that grows by a page at a time. */
export function usePaged<Item>(load: (cursor?: string) => Promise<Page<Item>>): Paged<Item> {
  const loaded = useLoaded(() => load())

  async function more() {
    const known = loaded.value
    if (!known?.next) return
    const page = await load(known.next)
    if (loaded.value === known) loaded.value = { items: [...known.items, ...page.items], next: page.next }
  }

  return Object.assign(loaded, { more: () => more().catch(report) })
}

/** Something that a button does: once at a time, and a failure is reported. */
export function useAction<Arguments extends unknown[]>(act: (...values: Arguments) => Promise<unknown>) {
  const busy = ref(false)

  async function run(...values: Arguments) {
    if (busy.value) return
    busy.value = true
    await act(...values).catch(report)
    busy.value = false
  }

  return { busy, run }
}
