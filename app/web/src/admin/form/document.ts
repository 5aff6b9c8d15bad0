import { BASE } from '../../api/client'
import { unreachable } from '../../api/problem'
import { type Field, fieldsOf, type JsonSchema } from './fields'

type Content = { content: { 'application/json': { schema: JsonSchema } } }

interface OpenApiDocument {
  paths: Record<string, { get: { responses: { 200: Content } }; post?: { requestBody: Content } }>
  components: { schemas: Record<string, JsonSchema> }
}

let document: OpenApiDocument | undefined

/** What a POST to the path takes. Where there is just one item, and so no POST, what a GET gives. */
export async function fieldsAt(path: string): Promise<Field[]> {
  document ??= await fetch('/api/openapi.json').then(
    (response) => (response.ok ? response.json() : Promise.reject(unreachable())),
    () => Promise.reject(unreachable()),
  )
  const route = document?.paths[BASE + path]
  if (!document || !route) throw new Error(`The API has no ${path}.`)
  const { content } = route.post?.requestBody ?? route.get.responses[200]
  return fieldsOf(content['application/json'].schema, document.components.schemas)
}
