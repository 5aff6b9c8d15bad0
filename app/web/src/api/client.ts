import type { Page } from './types'

export const BASE = '/api/v1'

export class Problem extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly status = 0,
  ) {
    super(detail)
  }
}

export const hooks = { signedOut: () => {} }

/** An access token that has run out is renewed, and the request sent again. */
export async function api<T>(method: string, path: string, body?: object, headers: object = {}): Promise<T> {
  try {
    return await send(method, path, body, headers)
  } catch (error) {
    if (!needsSignIn(error)) throw error
    await renew()
    return send(method, path, body, headers)
  }
}

let renewal: Promise<{ expires_in: number }> | undefined

/** Callers that come together share one renewal, since a refresh token works once. */
export function renew() {
  renewal ??= send<{ expires_in: number }>('POST', '/auth/refresh', {})
    .catch((error) => {
      if (needsSignIn(error)) hooks.signedOut()
      throw error
    })
    .finally(() => (renewal = undefined))
  return renewal
}

function needsSignIn(error: unknown): boolean {
  return error instanceof Problem && error.code === 'auth.required'
}

async function send<T>(method: string, path: string, body?: object, headers: object = {}): Promise<T> {
  const isForm = body instanceof FormData
  const response = await fetch(BASE + path, {
    method,
    headers: { ...(isForm ? {} : { 'content-type': 'application/json' }), 'x-requested-with': 'lobster', ...headers },
    body: isForm ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new Problem('network', 'The server cannot be reached.')
  })
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as T
  const problem = await response.json().catch(() => ({ code: 'network', detail: response.statusText }))
  throw new Problem(problem.code, problem.detail, response.status)
}

export async function everything<T>(path: string, cursor?: string): Promise<T[]> {
  const page = await api<Page<T>>('GET', `${path}?limit=200${cursor ? `&cursor=${cursor}` : ''}`)
  return page.next ? [...page.items, ...(await everything<T>(path, page.next))] : page.items
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-')
}
