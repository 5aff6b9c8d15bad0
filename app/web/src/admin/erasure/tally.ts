import { valueLabel } from '../../consoles/labels'

/** Such as “Thread × 3, Memory × 1”. */
export function tally(streams: { kind: string }[]): string {
  const counts = new Map<string, number>()
  for (const { kind } of streams) counts.set(kind, (counts.get(kind) ?? 0) + 1)
  return [...counts].map(([kind, count]) => `${valueLabel(kind, 'kind')} × ${count}`).join(', ')
}
