import { expect, test } from 'vitest'
import { type Block, blockParser } from './blocks'

const PIECES = [
  '# Title',
  'text',
  '1. a',
  '2. b',
  '- c',
  '  d',
  '```',
  '| a |\n|---|',
  '| 1 |',
  '> q',
  '---',
  '$$',
  'x',
  '',
  '',
]

const outline = (blocks: Block[]) => blocks.map(({ tokens }) => tokens.map(({ type, content }) => [type, content]))
const inline = (text: string) => blockParser()(text)[0]?.tokens[1]?.children ?? []

test('a text that came character by character has the blocks of the whole', () => {
  let seed = 1
  const pick = () => PIECES[(seed = (seed * 48271) % 2147483647) % PIECES.length]
  for (let round = 0; round < 60; round++) {
    const text = Array.from({ length: 10 }, pick).join('\n')
    const parse = blockParser()
    for (let end = 1; end < text.length; end++) parse(text.slice(0, end))
    expect(outline(parse(text)), text).toEqual(outline(blockParser()(text)))
  }
})

test('more text leaves the earlier blocks as they are', () => {
  const parse = blockParser()
  const before = parse('one\n\ntwo\n\nthr')
  expect(parse('one\n\ntwo\n\nthree').map((block, index) => block === before[index])).toEqual([true, true, false])
})

test('bold closes next to Chinese punctuation', () => {
  expect(inline('**注意：**请勿外传').map(({ type }) => type)).toContain('strong_open')
})

test('formulas are found, and prices are not', () => {
  const formulas = (text: string) => inline(text).flatMap(({ type, content }) => (type === 'maths' ? [content] : []))
  expect(formulas('$a_1$ and \\(b\\)')).toEqual(['a_1', 'b'])
  expect(formulas('from $5 to $6, or $7-$8')).toEqual([])
})

test('a link cannot run a script', () => {
  expect(inline('[a](javascript:alert(1))').map(({ type }) => type)).toEqual(['text'])
})
