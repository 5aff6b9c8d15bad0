import type { Schema } from '../api/types'
import { t } from '../wording'
import { wording } from '../wording/define'

export type Message = Schema<'Message'>
export type ToolCall = Schema<'ShownCall'>

export function inPlainWords(tool: string, values: ToolCall['arguments']): string {
  return wording(`tool.${tool}`, values) ?? t('otherTool', { tool: tool.replace(/_+/g, ' ') })
}
