import { expect, test } from 'vitest'
import { emptyConversation, fold } from './fold'
import type { Frame } from './frames'

function folded(frames: Frame[], conversation = emptyConversation()) {
  for (const frame of frames) fold(conversation, frame)
  return conversation
}

test('text goes on in the message that was loaded in mid-reply', () => {
  const loaded = folded([{ event: 'assistant_text', message_id: 'a', delta: '你' }])
  const { messages } = folded([{ event: 'assistant_text', message_id: 'a', delta: '好' }], loaded)
  expect(messages.map((message) => message.text)).toEqual(['你好'])
})

test('text that proves to be reasoning moves there, counted in code points', () => {
  const { messages } = folded([
    { event: 'assistant_text', message_id: 'a', delta: '🦞 hm.Yes' },
    { event: 'message_amended', message_id: 'a', status: 'ok', thought_aloud: 5 },
  ])
  expect(messages[0]).toMatchObject({ reasoning: '🦞 hm.', text: 'Yes' })
})

test('a new run clears the error of the last', () => {
  const failed = folded([
    { event: 'error', code: 'model.timeout', message: 'late' },
    { event: 'run_ended', run_id: 'r', exit_reason: 'error' },
  ])
  expect(failed.error?.code).toBe('model.timeout')
  expect(folded([{ event: 'run_started', run_id: 's' }], failed)).toMatchObject({ running: true, error: undefined })
})
