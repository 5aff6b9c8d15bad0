import { expect, test } from 'vitest'
import { differingParts } from './differingParts'

test('lines that both texts begin and end with are cut, but for the context', () => {
  expect(differingParts('a\nb\nc\nd', 'a\nb\nnew\nc\nd', 1)).toEqual({ before: 'b\nc', after: 'b\nnew\nc', skipped: 2 })
})

test('a repeated line is not counted at both ends', () => {
  expect(differingParts('a\na', 'a\na\na', 0)).toEqual({ before: '', after: 'a', skipped: 2 })
})
