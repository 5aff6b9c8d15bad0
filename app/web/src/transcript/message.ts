import type { Schema } from '../api/types'
import { t } from '../wording'
import { wording } from '../wording/define'

export type Message = Schema<'Message'>
export type ToolCall = Schema<'ShownCall'>

export function inPlainWords(tool: string, values: ToolCall['arguments']): string {
  if (tool === 'call_tool' && typeof values.name === 'string') return inPlainWords(values.name, {})
  const words = tool.replace(/^mcp_(.+)_[0-9a-f]{12}$/, '$1').replace(/_+/g, ' ')
  return wording(`tool.${tool}`, values) ?? t('otherTool', { tool: words })
}
