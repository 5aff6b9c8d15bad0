import { ref } from 'vue'
import { api, hooks } from '../api/client'
import type { Me, Role } from '../api/types'

export const me = ref<Me>()

hooks.signedOut = () => (me.value = undefined)

export function may(role: Role): boolean {
  return me.value?.roles.includes(role) ?? false
}

export async function restoreSession() {
  me.value = await api<Me>('GET', '/auth/me').catch(() => undefined)
}

export async function signOut() {
  await api('POST', '/auth/logout')
  sessionStorage.clear()
  me.value = undefined
}
