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

export async function api<T>(method: string, path: string, body?: object, headers: object = {}): Promise<T> {
  const response = await fetch(BASE + path, {
    method,
    headers: { 'content-type': 'application/json', 'x-requested-with': 'lobster', ...headers },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Problem('network', 'The server cannot be reached.')
  })
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as T
  const problem = await response.json().catch(() => ({ code: 'network', detail: response.statusText }))
  if (problem.code === 'auth.required') hooks.signedOut()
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
