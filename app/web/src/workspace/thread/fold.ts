import type { Schema } from '../../api/types'
import type { Message } from '../../transcript/message'
import type { Frame } from './frames'

interface Notice {
  code: string
  message: string
}

export interface Conversation {
  messages: Message[]
  plan: Schema<'Step'>[]
  running: boolean
  /** The rest is of the active run, or else of the last. */
  runId?: string
  queuePosition?: number | null
  hints: Notice[]
  exitReason?: string
  error?: Notice
}

export function emptyConversation(): Conversation {
  return { messages: [], plan: [], running: false, hints: [] }
}

/** What is shown is the stored messages, and then each later frame applied once by this function. */
export function fold(conversation: Conversation, frame: Frame) {
  const { messages } = conversation

  function finishReply() {
    const last = messages.at(-1)
    if (last?.status === 'streaming') last.status = 'ok'
  }

  function add(id: string, role: Message['role'], fields: Partial<Message>): Message {
    finishReply()
    const blank = { text: '', status: 'ok', reasoning: '', tool_calls: [], files: [], created_at: null, rating: null }
    messages.push({ id, role, ...blank, ...fields })
    return messages.at(-1) as Message
  }

  function reply(id: string): Message {
    const last = messages.at(-1)
    return last?.id === id ? last : add(id, 'assistant', { status: 'streaming' })
  }

  conversation.queuePosition = frame.event === 'queue_position' ? frame.position : undefined
  switch (frame.event) {
    case 'run_started':
      Object.assign(conversation, {
        running: true,
        runId: frame.run_id,
        hints: [],
        exitReason: undefined,
        error: undefined,
      })
      break
    case 'user_message':
      add(frame.message_id, 'user', { text: frame.text, files: frame.files })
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
      finishReply()
      break
    case 'tool_result':
      add(frame.call_id, 'tool', { text: frame.summary, status: frame.status })
      break
    case 'rewound': // if that message is not loaded, it is earlier than all that are
      messages.splice(
        Math.max(
          0,
          messages.findIndex(({ id }) => id === frame.message_id),
        ),
      )
      break
    case 'plan_update':
      conversation.plan = frame.steps
      break
    case 'system_hint':
      conversation.hints.push(frame)
      break
    case 'error':
      conversation.error = frame
      break
    case 'run_ended':
      finishReply()
      Object.assign(conversation, { running: false, exitReason: frame.exit_reason })
  }
}
