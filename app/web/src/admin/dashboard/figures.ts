import type { Schema } from '../../api/types'
import { number } from '../../wording/formats'

export type Figures = Schema<'Figures'>

const compact = (value: number) => number(value, { notation: 'compact', maximumFractionDigits: 1 })

/** What the dashboard shows, and how each is written. */
export const MEASURES = {
  runs: compact,
  tokens: compact,
  cost: (value: number) => number(value, { minimumFractionDigits: 2, maximumFractionDigits: value < 0.1 ? 4 : 2 }),
  mean_first_token_ms: (value: number) => number(value / 1000, { style: 'unit', unit: 'second', unitDisplay: 'narrow', maximumFractionDigits: 2 }),
  errors: compact,
  cache_hit_rate: (value: number) => number(value, { style: 'percent' }),
}
export type Measure = keyof typeof MEASURES

export function written(measure: Measure, value?: number | null): string {
  return value == null ? '–' : MEASURES[measure](value)
}

/** The `count` days that end with `last`, as YYYY-MM-DD. */
export function daysUpTo(last: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => new Date(Date.parse(last) - (count - 1 - index) * 86_400_000).toISOString().slice(0, 10))
}
