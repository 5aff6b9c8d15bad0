/** Turns the text that an agent reads of a file into Markdown for a person. */

const FIELD = /("(?:[^"]|"")*"|[^,\n]*)(,|\n|$)/g

/** Without the marks and cell addresses by which an agent edits it. */
export function withoutMarks(text: string, heading: (kind: 'sheet' | 'slide', name: string) => string): string {
  return text
    .replace(/^\[Table \d+\]\n.*\n.*\n((?:\|.*\n?)+)(?:Merged: .*)?/gm, (_, grid: string) => withoutAddresses(grid))
    .replace(/^\[Footer\] [-—–\d ]*$/gm, '') // a page number
    .replace(/^\[(Sheet|Slide) (.+)\]$/gm, (_, kind, name) => `### ${heading(kind.toLowerCase(), name)}`)
}

function withoutAddresses(grid: string): string {
  const [head = '', ...rows] = grid.replace(/^\| \d+ /gm, '').split('\n')
  return [head, rule(head.split(' | ').length), ...rows].join('\n')
}

/** The server has made it comma-separated, whatever it was. */
export function csvAsTable(text: string): string {
  const rows: string[][] = [[]]
  for (const [, field = '', end] of text.trimEnd().matchAll(FIELD)) {
    rows.at(-1)?.push(asCell(field.replace(/^"(.*)"$/s, (_, inner: string) => inner.replaceAll('""', '"'))))
    if (!end) break
    if (end === '\n') rows.push([])
  }
  const width = Math.max(...rows.map((row) => row.length))
  const [head, ...rest] = rows.map((row, index) => `| ${(index ? row : Array.from({ length: width }, (_, at) => row[at])).join(' | ')} |`)
  return [head, rule(width), ...rest].join('\n')
}

const asCell = (value: string) => value.replace(/[\\|*_`~$[&<]/g, '\\$&').replaceAll('\n', '<br>')
const rule = (width: number) => `${'|---'.repeat(width)}|`
