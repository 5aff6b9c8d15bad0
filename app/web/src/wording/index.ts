import { Problem } from '../api/problem'
import { defineWording, wording } from './define'
import { en } from './en'
import { zh } from './zh'

/** The words that all areas share. Each area has a folder like this one for its own. */
export const t = defineWording(en, zh)

export function explain(error: unknown): string {
  if (!(error instanceof Problem)) return String(error)
  return [wording(`error.${error.code}`), error.message].filter(Boolean).join(' ')
}
