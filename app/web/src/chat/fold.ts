import type { Frame, Message } from '../api/types'

export interface Conversation {
  messages: Message[]
  running: boolean
  exitReason?: string
  error?: { code: string; message: string }
}

/** What is shown is the stored messages, and then each later frame applied once by this function. */
export function fold(conversation: Conversation, frame: Frame) {
  const { messages } = conversation

  function add(id: string, role: Message['role'], text = '', status = 'ok'): Message {
    messages.push({ id, role, text, status, reasoning: '', tool_calls: [] })
    return messages[messages.length - 1] as Message
  }

  function reply(id: string): Message {
    const last = messages[messages.length - 1]
    return last?.id === id ? last : add(id, 'assistant')
  }

  switch (frame.event) {
    case 'run_started':
      Object.assign(conversation, { running: true, exitReason: undefined, error: undefined })
      break
    case 'user_message':
      add(frame.message_id, 'user', frame.text)
      break
    case 'assistant_text':
      reply(frame.message_id).text += frame.delta
      break
    case 'reasoning_text':
      reply(frame.message_id).reasoning += frame.delta
      break
    case 'message_amended': {
      const message = reply(frame.message_id)
      const characters = [...message.text] // the server counts code points
      message.reasoning += characters.splice(0, frame.thought_aloud).join('')
      Object.assign(message, { text: characters.join(''), status: frame.status })
      break
    }
    case 'tool_call':
      reply(frame.message_id).tool_calls.push({ id: frame.call_id, name: frame.name, arguments: frame.arguments })
      break
    case 'tool_result':
      add(frame.call_id, 'tool', frame.summary, frame.status)
      break
    case 'error':
      conversation.error = frame
      break
    case 'run_ended':
      Object.assign(conversation, { running: false, exitReason: frame.exit_reason })
  }
}
