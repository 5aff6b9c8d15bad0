import { expect, test } from 'vitest'
import { csvAsTable, withoutMarks } from './forPeople'

test('a table of a document has its own first row as its head', () => {
  const read = 'Before\n\n[Table 1]\n|  | A | B |\n|---|---|---|\n| 1 | 部门 | a \\| b |\n| 2 | 市场部 |  |\nMerged: A2:B2\n\n[Footer] 1'
  expect(withoutMarks(read, String).trim()).toBe('Before\n\n| 部门 | a \\| b |\n|---|---|\n| 市场部 |  |')
})

test('a footer with words stays, and a sheet gets a heading', () => {
  expect(withoutMarks('[Sheet 预算]\n[Footer] 内部资料', (kind, name) => `${kind} ${name}`)).toBe('### sheet 预算\n[Footer] 内部资料')
})

test('the fields of a CSV file stay whole and literal, also in rows longer than the first', () => {
  expect(csvAsTable('a\n"1,5","say ""*hi*""\nor | not",\n')).toBe('| a |  |  |\n|---|---|---|\n| 1,5 | say "\\*hi\\*"<br>or \\| not |  |')
})
