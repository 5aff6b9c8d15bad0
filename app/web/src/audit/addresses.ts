import { withQuery } from '../api/client'

export const replayAt = (threadId: unknown, version?: unknown) => withQuery(`/audit/threads/${threadId}`, { version })
