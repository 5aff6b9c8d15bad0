import type { Schema } from '../../api/types'
import type { Message, ToolCall } from '../../transcript/message'

/** The frames that the page uses. OpenAPI cannot describe a stream's events, so docs/api.md does. */
export type Frame =
  | { event: 'run_started'; run_id: string }
  | { event: 'user_message'; message_id: string; text: string; files: Message['files'] }
  | { event: 'assistant_text' | 'reasoning_text'; message_id: string; delta: string }
  | { event: 'message_amended'; message_id: string; status: string; thought_aloud: number }
  | { event: 'tool_call'; message_id: string; call_id: string; name: string; arguments: ToolCall['arguments'] }
  | { event: 'tool_result'; call_id: string; status: string; summary: string }
  | { event: 'rewound'; message_id: string }
  | { event: 'plan_update'; steps: Schema<'Step'>[] }
  | { event: 'queue_position'; position: number | null }
  | { event: 'artifact' }
  | { event: 'system_hint' | 'error'; code: string; message: string }
  | { event: 'run_ended'; run_id: string; exit_reason: string }

export const EVENTS: Frame['event'][] = [
  'run_started',
  'user_message',
  'assistant_text',
  'reasoning_text',
  'message_amended',
  'tool_call',
  'tool_result',
  'rewound',
  'plan_update',
  'queue_position',
  'artifact',
  'system_hint',
  'error',
  'run_ended',
]
