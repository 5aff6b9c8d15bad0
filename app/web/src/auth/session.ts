import { ref } from 'vue'
import { api, hooks, renew } from '../api/client'
import { hasCode } from '../api/problem'
import type { Permission, Schema } from '../api/types'

const RENEW_AHEAD_MS = 120_000

export const me = ref<Schema<'Me'>>()
let expiresAt = 0

hooks.signedOut = () => (me.value = undefined)

export function may(permission: Permission): boolean {
  return me.value?.permissions.includes(permission) ?? false
}

export async function restoreSession() {
  me.value = await api.get('/auth/me').catch((error) => {
    if (hasCode(error, 'auth.required')) return undefined
    throw error
  })
  expiresAt = Date.now() + 1000 * (me.value?.expires_in ?? 0)
}

/** Starts the page afresh, so that the next person finds nothing of this one in it. */
export async function signOut() {
  await api.post('/auth/logout')
  sessionStorage.clear()
  location.replace('/')
}

// A link or a picture cannot renew the token when it is refused, so that is done ahead of time.
setInterval(() => {
  if (!me.value || Date.now() < expiresAt - RENEW_AHEAD_MS) return
  renew().then(
    (session) => (expiresAt = Date.now() + 1000 * session.expires_in),
    () => {}, // the next tick tries again
  )
}, 5000)
