import { ref } from 'vue'
import { api, hooks, renew } from '../api/client'
import type { Me, Role } from '../api/types'

const ENTRANCES: Record<string, string> = { user: 'chat:use', admin: 'system:manage', auditor: 'audit:read' }
const RENEW_AHEAD_MS = 120_000

export const me = ref<Me>()
let expiresAt = 0

hooks.signedOut = () => (me.value = undefined)

/** Takes a permission code, or a built-in role for the permission that opens its pages. */
export function may(need: Role | `${string}:${string}`): boolean {
  return me.value?.permissions.includes(ENTRANCES[need] ?? need) ?? false
}

export async function restoreSession() {
  me.value = await api<Me>('GET', '/auth/me').catch(() => undefined)
  expiresAt = Date.now() + 1000 * (me.value?.expires_in ?? 0)
}

export async function signOut() {
  await api('POST', '/auth/logout')
  sessionStorage.clear()
  me.value = undefined
}

// A link or a picture cannot renew the token when it is refused, so that is done ahead of time.
setInterval(() => {
  if (!me.value || Date.now() < expiresAt - RENEW_AHEAD_MS) return
  renew().then(
    (session) => (expiresAt = Date.now() + 1000 * session.expires_in),
    () => {}, // the next tick tries again
  )
}, 5000)
