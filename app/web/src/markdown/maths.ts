import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it'

// As in Pandoc, a single dollar opens before a non-space, and closes after one and before no digit: "$5 or $6" is text.
const INLINE = /\$\$([^$]+)\$\$|\$(?!\s)((?:\\.|[^$\\\n])+)(?<!\s)\$(?!\d)|\\\((.+?)\\\)|\\\[(.+?)\\\]/y
const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]' }
const MAX_CHARACTERS = 4000
const MAX_LINES = 100

/** Finds TeX in the four kinds of delimiter that models write. */
export function maths(markdown: MarkdownIt) {
  markdown.inline.ruler.before('escape', 'maths', inline)
  markdown.block.ruler.before('fence', 'maths', block, { alt: ['paragraph', 'list', 'blockquote'] })
}

function inline(state: StateInline, silent: boolean): boolean {
  if (!'$\\'.includes(state.src.charAt(state.pos))) return false
  INLINE.lastIndex = 0
  const found = INLINE.exec(state.src.slice(state.pos, Math.min(state.posMax, state.pos + MAX_CHARACTERS)))
  if (!found) return false
  if (!silent) state.push('maths', '', 0).content = found.slice(1).join('')
  state.pos += found[0].length
  return true
}

function block(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const line = (at: number) => state.getLines(at, at + 1, state.blkIndent, false).trim()
  const closer = CLOSERS[line(first).slice(0, 2)]
  if (!closer) return false
  let tex = ''
  for (let at = first; at < Math.min(end, first + MAX_LINES); at++) {
    tex += at === first ? line(at).slice(2) : `\n${line(at)}`
    if (!tex.includes(closer)) continue
    if (tex.indexOf(closer) !== tex.length - 2) return false
    if (silent) return true
    state.line = at + 1
    Object.assign(state.push('maths', '', 0), { content: tex.slice(0, -2), map: [first, state.line] })
    return true
  }
  return false
}
