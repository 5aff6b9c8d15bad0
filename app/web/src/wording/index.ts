import { Problem } from '../api/problem'
import { defineWording, wording } from './define'
import { en } from './en'
import { zh } from './zh'

/** The words that all areas share. Each area has a folder like this one for its own. */
export const t = defineWording(en, zh)

export function explain(error: unknown): string {
  if (!(error instanceof Problem)) return String(error)
  const values = { detail: error.message }
  return wording(`error.${error.code}`, values) ?? wording(`error.*.${error.code.split('.').at(-1)}`, values) ?? error.message
}
