import { shallowReactive, shallowRef } from 'vue'
import { request, withQuery } from '../api/client'
import type { Page, Schema } from '../api/types'
import { router } from '../router'
import { shortId } from './labels'

type Named = Schema<'Named'>
type ToolTitle = Schema<'ToolTitle'>

const IDS_AT_ONCE = 100
const names = shallowReactive(new Map<string, string>())
const asked = new Set<string>()
const waiting: string[] = []
const tools = shallowRef<ToolTitle[]>([])
let toolsAsked = false

const auditing = () => router.currentRoute.value.meta.area?.name === 'audit'
const namesPath = () => (auditing() ? '/audit/names' : '/admin/names')

/** Reactive. What one rendering asks for is fetched together. Until then, or if it has no name, an id is shortened. */
export function nameOf(id: string): string {
  if (!asked.has(id)) {
    asked.add(id)
    if (waiting.push(id) === 1) setTimeout(fetchWaiting)
  }
  return names.get(id) ?? shortId(id)
}

export function forgetName(id: string) {
  asked.delete(id)
}

export async function findNames(kind: string, q: string): Promise<Named[]> {
  return fetchNames(withQuery(namesPath(), { kind, q }))
}

export async function allTools(): Promise<ToolTitle[]> {
  toolsAsked = true
  return (tools.value = (await request<Page<ToolTitle>>('get', `${namesPath()}/tools`)).items)
}

/** Reactive, as `nameOf` is. */
export function toolNamed(name: string): ToolTitle | undefined {
  if (!toolsAsked) allTools().catch(() => {}) // the names stay in view
  return tools.value.find((tool) => tool.name === name)
}

function fetchWaiting() {
  while (waiting.length) {
    const query = new URLSearchParams(waiting.splice(0, IDS_AT_ONCE).map((id) => ['id', id]))
    fetchNames(`${namesPath()}?${query}`).catch(() => {}) // the ids stay in view
  }
}

async function fetchNames(path: string): Promise<Named[]> {
  const { items } = await request<Page<Named>>('get', path)
  for (const { id, name } of items) {
    asked.add(id)
    names.set(id, name)
  }
  return items
}
