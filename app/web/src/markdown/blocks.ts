import MarkdownIt, { type Token } from 'markdown-it'
import cjkFriendly from 'markdown-it-cjk-friendly'
import { citations } from './citations'
import { maths } from './maths'

// Raw HTML stays text. So does a link's definition, which would otherwise vanish and change blocks far from it.
const markdown = new MarkdownIt({ html: false, breaks: true })
  .use(cjkFriendly)
  .use(maths)
  .use(citations)
  .disable('reference')

/** A top-level part of a text: a paragraph, a list, a table. */
export interface Block {
  start: number
  source: string
  tokens: Token[]
}

/**
 * Returns a parser for one growing text. It parses only the end again, and a block that has not changed is the
 * same object as before, so it is not rendered again.
 */
export function blockParser(): (text: string) => Block[] {
  let known = ''
  let blocks: Block[] = []

  return (raw) => {
    const text = raw.replace(/\r\n?/g, '\n')
    // The last block may yet prove to be part of the one before it, as "2" does when it becomes "2." after a list.
    const settled = text.startsWith(known) ? openFrom(blocks) : 0
    const fresh = parse(text, settled && (blocks[settled]?.start ?? 0)).map((block, index) => {
      const before = blocks[settled + index]
      return before?.source === block.source && before.start === block.start ? before : block
    })
    known = text
    blocks = [...blocks.slice(0, settled), ...fresh]
    return blocks
  }
}

/** The first block that more text could change. A formula that is not closed yet may span several. */
function openFrom(blocks: Block[]): number {
  const recent = Math.max(0, blocks.length - 8)
  const formula = blocks.findIndex(
    ({ source, tokens }, index) => index >= recent && tokens[0]?.type !== 'maths' && /^(\$\$|\\\[)/m.test(source),
  )
  return Math.max(0, Math.min(blocks.length - 2, formula < 0 ? Infinity : formula))
}

function parse(text: string, from: number): Block[] {
  const rest = text.slice(from)
  const lineStarts = [0, ...Array.from(rest.matchAll(/\n/g), (found) => found.index + 1)]
  const blocks: Block[] = []
  for (const token of markdown.parse(rest, {})) {
    if (token.level === 0 && token.map) {
      const [start = 0, end] = token.map.map((line) => lineStarts[line])
      blocks.push({ start: from + start, source: rest.slice(start, end), tokens: [] })
    }
    blocks.at(-1)?.tokens.push(token)
  }
  return blocks
}
