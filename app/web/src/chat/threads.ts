import { ref } from 'vue'
import { api } from '../api/client'
import type { Page, Thread } from '../api/types'

export const threads = ref<Page<Thread>>()

export async function loadThreads() {
  threads.value = await api('GET', '/threads')
}

export async function loadMoreThreads() {
  const { items, next } = threads.value ?? { items: [], next: null }
  const page = await api<Page<Thread>>('GET', `/threads?cursor=${next}`)
  threads.value = { items: [...items, ...page.items], next: page.next }
}
