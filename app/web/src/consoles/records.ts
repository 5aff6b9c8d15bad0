import { useRoute } from 'vue-router'
import { request, withQuery } from '../api/client'
import { usePaged } from '../api/loading'
import type { Page } from '../api/types'

export type Row = Record<string, unknown>

export interface View {
  name: string
  columns: string[]
  filters: string[]
  choices?: Record<string, string[]>
}

export const PERIOD = ['since', 'until']

/** The views that admins and auditors both have. An auditor's have columns of text besides. */
export const CALLS: View = {
  name: 'calls',
  columns: ['started_at', 'thread_id', 'model_id', 'purpose', 'status', 'input_tokens', 'output_tokens', 'duration_ms'],
  filters: ['user_id', 'model_id', 'status', 'thread_id', ...PERIOD],
  choices: { status: ['ok', 'truncated', 'error', 'cancelled', 'interrupted'] },
}
export const TOOL_CALLS: View = {
  name: 'tool-calls',
  columns: ['at', 'thread_id', 'tool', 'risk', 'status'],
  filters: ['user_id', 'tool', 'risk', 'status', ...PERIOD],
  choices: { status: ['ok', 'error', 'unknown'], risk: ['read', 'write', 'batch_write', 'destructive'] },
}
export const APPROVALS: View = {
  name: 'approvals',
  columns: ['created_at', 'thread_id', 'owner_id', 'kind', 'tool', 'resolution', 'resolved_by'],
  filters: ['user_id', 'tool', 'resolution', ...PERIOD],
  choices: { resolution: ['answered', 'approved', 'rejected', 'expired', 'withdrawn'] },
}
export const FEEDBACK: View = {
  name: 'feedback',
  columns: ['at', 'thread_id', 'user_id', 'rating'],
  filters: ['user_id', ...PERIOD],
}
export const ERASURES: View = {
  name: 'erasures',
  columns: ['ordered_at', 'subject', 'subject_id', 'ordered_by', 'ended_at', 'checkpoint', 'stopped_by'],
  filters: PERIOD,
}

/** The rows at `path` that pass the filters in the page's address. */
export function useRecords<Shown = Row>(path: string, filters: string[], order?: 'newest_first') {
  const route = useRoute()
  const query = () => Object.fromEntries(filters.map((name) => [name, asSent(name, route.query[name]?.toString())]))
  const rows = usePaged((cursor) => request<Page<Shown>>('get', withQuery(path, { ...query(), order, cursor })))
  return { rows, query }
}

/** A day begins at midnight where the browser is, and `until` includes its day. */
function asSent(filter: string, value?: string): string | undefined {
  if (!value || !PERIOD.includes(filter)) return value
  const midnight = new Date(`${value}T00:00`)
  if (filter === 'until') midnight.setDate(midnight.getDate() + 1)
  return midnight.toJSON() ?? value
}
