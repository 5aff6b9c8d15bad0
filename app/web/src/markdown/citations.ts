import type { MarkdownIt } from 'markdown-it'
import type { InjectionKey } from 'vue'

const MARK = /^\[kb:([\w.-]{1,32})\]/

/** Where nobody provides this, a citation stays the text that the model wrote. */
export const OPEN_CITATION: InjectionKey<(mark: string) => void> = Symbol('open citation')

export function citations(markdown: MarkdownIt) {
  markdown.inline.ruler.before('link', 'citation', (state, silent) => {
    const found = state.src.startsWith('[kb:', state.pos) && MARK.exec(state.src.slice(state.pos, state.posMax))
    if (!found) return false
    if (!silent) state.push('citation', '', 0).content = found[1] ?? ''
    state.pos += found[0].length
    return true
  })
}
