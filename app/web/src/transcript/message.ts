import type { Schema } from '../api/types'
import { t } from '../wording'
import { wording } from '../wording/define'

export type Message = Schema<'Message'>
export type ToolCall = Schema<'ShownCall'>

export function inPlainWords(tool: string, values: ToolCall['arguments']): string {
  if (tool === 'call_tool' && typeof values.name === 'string') return inPlainWords(values.name, {})
  return wording(`tool.${tool}`, values) ?? t('otherTool', { tool: toolWords(tool) })
}

/** The server makes an MCP tool's name unique with a prefix and a digest. */
export function toolWords(tool: string): string {
  return tool.replace(/^mcp_(.+)_[0-9a-f]{12}$/, '$1').replace(/_+/g, ' ')
}
