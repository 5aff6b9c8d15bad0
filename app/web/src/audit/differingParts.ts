/** Cuts the lines that two texts begin or end with alike, but for a few. In a long thread, that is nearly all. */
export function differingParts(before: string, after: string, context = 4) {
  const [a, b] = [before.split('\n'), after.split('\n')]
  const shorter = Math.min(a.length, b.length)
  let head = 0
  while (head < shorter && a[head] === b[head]) head++
  let tail = 0
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const [start, end] = [Math.max(0, head - context), Math.max(0, tail - context)]
  const part = (lines: string[]) => lines.slice(start, lines.length - end).join('\n')
  return { before: part(a), after: part(b), skipped: start + end }
}
