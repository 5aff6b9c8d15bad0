export type Role = 'user' | 'admin' | 'auditor'

export interface Page<T> {
  items: T[]
  next: string | null
}

export interface Me {
  id: string
  username: string
  display_name: string | null
  roles: string[]
  permissions: string[]
  signed_in_with: string
  expires_in: number
  password_reset_at: string | null
}

export interface Thread {
  id: string
  title: string
  model_id?: string | null
}

export interface ToolCall {
  id: string
  name: string
  arguments: Record<string, unknown>
}

export interface Message {
  id: string
  role: 'user' | 'assistant' | 'tool'
  text: string
  status: string
  reasoning: string
  tool_calls: ToolCall[]
}

export interface Transcript extends Page<Message> {
  frame_id: string
  active_run_id: string | null
  last_exit: { exit_reason: string; error_code: string | null; error_message: string } | null
}

export interface Artifact {
  id: string
  name: string
  version: number
  size: number
}

export interface Model {
  id: string
  version: number
  name: string
  base_url: string
  model: string
  api_key: string | null
  context_window: number | null
  enabled: boolean
}

export type Frame =
  | { event: 'run_started'; run_id: string }
  | { event: 'user_message'; message_id: string; text: string }
  | { event: 'assistant_text' | 'reasoning_text'; message_id: string; delta: string }
  | { event: 'message_amended'; message_id: string; status: string; thought_aloud: number }
  | { event: 'tool_call'; message_id: string; call_id: string; name: string; arguments: ToolCall['arguments'] }
  | { event: 'tool_result'; call_id: string; status: string; summary: string }
  | { event: 'artifact'; id: string }
  | { event: 'error'; code: string; message: string }
  | { event: 'run_ended'; run_id: string; exit_reason: string }
