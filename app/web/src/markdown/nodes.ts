import type { Token } from 'markdown-it'
import { h, type VNodeChild } from 'vue'
import CitationMark from './CitationMark.vue'
import CodeBlock from './CodeBlock.vue'
import MathsFormula from './MathsFormula.vue'

const ELSEWHERE = { target: '_blank', rel: 'noopener noreferrer' }

/** Tokens become elements directly. No text is ever parsed as HTML, and a selection survives while a reply grows. */
export function nodesOf(tokens: Token[]): VNodeChild[] {
  const open: { token: Token; siblings: VNodeChild[] }[] = []
  let nodes: VNodeChild[] = []
  for (const token of tokens) {
    if (token.hidden) continue
    if (token.nesting === 0) {
      nodes.push(leaf(token))
    } else if (token.nesting === 1) {
      open.push({ token, siblings: nodes })
      nodes = []
    } else {
      const parent = open.pop()
      parent?.siblings.push(element(parent.token, nodes))
      nodes = parent?.siblings ?? nodes
    }
  }
  return nodes
}

function element(token: Token, children: VNodeChild[]): VNodeChild {
  const attributes = Object.fromEntries(token.attrs ?? [])
  if (token.tag === 'table') return h('div', { class: 'table', tabindex: 0 }, h('table', children))
  return h(token.tag, token.tag === 'a' ? { ...attributes, ...ELSEWHERE } : attributes, children)
}

function leaf(token: Token): VNodeChild {
  switch (token.type) {
    case 'inline':
      return nodesOf(token.children ?? [])
    case 'softbreak':
    case 'hardbreak':
    case 'hr':
      return h(token.tag)
    case 'code_inline':
      return h('code', token.content)
    case 'fence':
    case 'code_block':
      return h(CodeBlock, { code: token.content.replace(/\n$/, ''), language: token.info.trim().split(' ')[0] ?? '' })
    case 'maths':
      return h(MathsFormula, { tex: token.content, display: token.block })
    case 'citation':
      return h(CitationMark, { mark: token.content })
    case 'image': // loading it could carry a conversation to another server, so it is a link
      return h('a', { href: token.attrGet('src'), ...ELSEWHERE }, token.content || String(token.attrGet('src')))
    default: // a table's cell has no other way to break a line
      return token.content.split(/<br ?\/?>/).flatMap((line, index) => (index ? [h('br'), line] : line))
  }
}
