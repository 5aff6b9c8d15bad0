/** Turns a schema of the OpenAPI document into the fields of a form. */
import { type Source, sourceOf } from '../../consoles/references'

export type Values = Record<string, unknown>

export interface JsonSchema {
  $ref?: string
  oneOf?: JsonSchema[]
  type?: string | string[]
  enum?: (string | null)[]
  items?: JsonSchema
  properties?: Record<string, JsonSchema>
  required?: string[]
  default?: unknown
  minimum?: number
  maximum?: number
}

export interface Field {
  name: string
  control: 'text' | 'secret' | 'number' | 'switch' | 'choice' | 'reference' | 'lines' | 'json' | 'group'
  many: boolean
  multiline: boolean
  required: boolean
  nullable: boolean
  initial: unknown
  choices: (string | boolean)[]
  range: { min?: number; max?: number; step: number | 'any' }
  source?: Source
  fields: Field[]
}

const SECRET = /^api_key$|headers$|password$|_secret$/
const MULTILINE = /^(system_prompt|rules|text|description|ca_certificate)$|headers$/
const KEPT_BY_LOBSTER = ['id', 'version', 'owner_id', 'link', 'generation', 'password_reset_at']

export function fieldsOf(schema: JsonSchema, named: Record<string, JsonSchema>): Field[] {
  /** Follows a reference, and takes the first of alternatives: the others are null, or anything. */
  function plain(given: JsonSchema): JsonSchema {
    const inner = given.$ref ? named[given.$ref.replace(/.*\//, '')] : given.oneOf?.[0]
    return inner ? { ...plain(inner), ...given } : given
  }

  const { properties = {}, required = [] } = plain(schema)
  const settable = Object.entries(properties).filter(([name]) => !KEPT_BY_LOBSTER.includes(name))
  return settable.map(([name, property]) => {
    const outer = plain(property)
    const many = outer.type === 'array'
    const one = many ? plain(outer.items ?? {}) : outer
    const nullable = Boolean(outer.oneOf?.some(({ type }) => type === 'null') || outer.enum?.includes(null))
    const control = controlOf(name, one, many, nullable)
    const fields = control === 'group' ? fieldsOf(one, named) : []
    const empty = many ? [] : one.type === 'object' ? initialValues(fields) : undefined
    return {
      name,
      control,
      many,
      multiline: MULTILINE.test(name),
      required: required.includes(name) && !nullable && !many,
      nullable,
      initial: outer.default ?? (nullable ? null : empty),
      choices: one.enum?.filter((choice) => choice !== null) ?? [true, false],
      range: { min: one.minimum, max: one.maximum, step: one.type === 'integer' ? 1 : 'any' },
      source: sourceOf(name),
      fields,
    }
  })
}

function controlOf(name: string, { type, properties, enum: choices }: JsonSchema, many: boolean, nullable: boolean): Field['control'] {
  if (choices) return 'choice'
  if (type === 'boolean') return nullable ? 'choice' : 'switch'
  if (type === 'integer' || type === 'number') return 'number'
  if (type === 'object') return properties ? 'group' : 'json'
  if (sourceOf(name)) return 'reference'
  if (SECRET.test(name)) return 'secret'
  return many ? 'lines' : 'text'
}

export function initialValues(fields: Field[]): Values {
  return Object.fromEntries(fields.map(({ name, initial }) => [name, initial]))
}

/** The entries of `after` that `before` does not have. */
export function changesOf(before: Values, after: Values): Values {
  return Object.fromEntries(Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])))
}
