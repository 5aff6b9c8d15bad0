// `npm run types` generates the schema from the server's OpenAPI document.
import type { components, paths } from './schema'

/** The document calls a field optional if it has a default or may be null, but a reply has every field. */
type Complete<T> = T extends object ? { [Key in keyof T]-?: Complete<T[Key]> } : T

export type Schema<Name extends keyof components['schemas']> = Complete<components['schemas'][Name]>
export type Permission = Schema<'Permission'>

export interface Page<Item> {
  items: Item[]
  next: string | null
}

export type Method = 'get' | 'post' | 'put' | 'patch' | 'delete'

/** `/threads/{thread_id}` becomes the type of the expression `/threads/${id}`. */
type Template<Path> = Path extends `${infer Head}{${string}}${infer Tail}` ? `${Head}${string}${Template<Tail>}` : Path
type Route<M extends Method> = {
  [Path in keyof paths]: paths[Path] extends Record<M, infer Operation>
    ? { path: Path extends `/api/v1${infer Rest}` ? Template<Rest> : never; operation: Operation }
    : never
}[keyof paths]
type Matching<Candidate, Path> = Candidate extends { path: infer Own extends Path; operation: infer Operation }
  ? Path extends Own
    ? Operation
    : never
  : never
type Operation<M extends Method, Path> = Path extends string ? Matching<Route<M>, Path> : never
type Json<Carrier> = Carrier extends { content: { 'application/json': infer Value } } ? Value : undefined

export type PathOf<M extends Method> = Route<M>['path']
export type Query<Path> = Operation<'get', Path> extends { parameters: { query?: infer Fields } } ? Fields : never
export type Body<M extends Method, Path> =
  Operation<M, Path> extends { requestBody: infer Carrier } ? Json<Carrier> : undefined
export type Reply<M extends Method, Path> =
  Operation<M, Path> extends { responses: infer Replies }
    ? Complete<Json<Replies[keyof Replies & (200 | 201 | 202 | 204)]>>
    : never
export type ItemOf<Path> = Reply<'get', Path> extends { items: (infer Item)[] } ? Item : never
