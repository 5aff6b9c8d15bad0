import { hasCode, Problem, unreachable } from './problem'
import type { Body, ItemOf, Method, Page, PathOf, Query, Reply, Schema } from './types'

export const BASE = '/api/v1'
export const CSRF_HEADER = { 'x-requested-with': 'lobster' }

export const hooks = { signedOut: () => {} }

function changing<M extends Method>(method: M) {
  return <Path extends PathOf<M>>(path: Path, body?: Body<M, Path> | FormData, headers?: object) =>
    request<Reply<M, Path>>(method, path, body ?? undefined, headers)
}

/** Paths, queries, bodies and replies are checked against the OpenAPI document. A refusal throws a `Problem`. */
export const api = {
  get: <Path extends PathOf<'get'>>(path: Path, query?: Query<Path>) =>
    request<Reply<'get', Path>>('get', withQuery(path, query)),
  /** Every page of a list. */
  all: <Path extends PathOf<'get'>>(path: Path, query?: Query<Path>) => everything<ItemOf<Path>>(path, query ?? {}),
  post: changing('post'),
  put: changing('put'),
  patch: changing('patch'),
  delete: changing('delete'),
}

/** For a link, a frame or a picture. */
export function addressOf<Path extends PathOf<'get'>>(path: Path, query?: Query<Path>): string {
  return BASE + withQuery(path, query)
}

/** Unchecked, for a path that is only known at run time. */
export function request<T>(method: Method, path: string, body?: unknown, headers?: object): Promise<T> {
  return signedIn(() => send<T>(method, path, body, headers))
}

export async function everything<Item>(path: string, query: object = {}): Promise<Item[]> {
  const page = await request<Page<Item>>('get', withQuery(path, { limit: 200, ...query }))
  return page.next ? [...page.items, ...(await everything<Item>(path, { ...query, cursor: page.next }))] : page.items
}

export function withQuery(path: string, query: unknown): string {
  const given = Object.entries(query ?? {}).filter(([, value]) => value != null && value !== '')
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : path
}

/** An access token that has run out is renewed, and the attempt made again. */
export async function signedIn<T>(attempt: () => Promise<T>): Promise<T> {
  try {
    return await attempt()
  } catch (error) {
    if (!hasCode(error, 'auth.required')) throw error
    await renew()
    return attempt()
  }
}

let renewal: Promise<Schema<'Session'>> | undefined

/** Callers that come together share one renewal, since a refresh token works once. */
export function renew() {
  renewal ??= send<Schema<'Session'>>('post', '/auth/refresh', {})
    .catch((error) => {
      if (hasCode(error, 'auth.required')) hooks.signedOut()
      throw error
    })
    .finally(() => (renewal = undefined))
  return renewal
}

async function send<T>(method: Method, path: string, body?: unknown, headers: object = {}): Promise<T> {
  const isForm = body instanceof FormData
  const response = await fetch(BASE + path, {
    method: method.toUpperCase(),
    headers: { ...(isForm ? {} : { 'content-type': 'application/json' }), ...CSRF_HEADER, ...headers },
    body: isForm ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(unreachable()))
  if (response.status === 204) return undefined as T
  const reply = await response.json().catch(() => Promise.reject(unreachable())) // a proxy's error page
  if (response.ok) return reply
  throw new Problem(reply.code, reply.detail, response.status)
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-')
}
