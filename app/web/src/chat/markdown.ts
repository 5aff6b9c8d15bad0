import MarkdownIt from 'markdown-it'
import cjkFriendly from 'markdown-it-cjk-friendly'

// Raw HTML stays text. So does an image, whose address could carry a conversation to another server.
const markdown = new MarkdownIt({ html: false, breaks: true }).use(cjkFriendly).disable('image')

markdown.renderer.rules.link_open = (tokens, index, options, _, renderer) => {
  tokens[index]?.attrSet('target', '_blank')
  tokens[index]?.attrSet('rel', 'noopener noreferrer')
  return renderer.renderToken(tokens, index, options)
}

export function toHtml(text: string): string {
  return markdown.render(text)
}
