import { language } from './language'

type Words = Record<string, string>
type Values = Record<string, unknown>

/** Chinese has every English key. Its `error.CODE` entries replace the server's English explanation, which is `{detail}`. */
export type Chinese<English> = Record<keyof English, string> & Record<`error.${string}`, string>

const loaded = { en: {} as Words, zh: {} as Words }

/** Gives an area its `t`, which fills each `{name}` from `values`. */
export function defineWording<English extends Words>(en: English, zh: Chinese<English>) {
  Object.assign(loaded.en, en)
  Object.assign(loaded.zh, zh)
  return (key: keyof English, values?: Values) => filled((language.value === 'zh' ? zh : en)[key], values)
}

/** For a key that is made from the server's vocabulary, and so may have no wording. */
export function wording(key: string, values?: Values): string | undefined {
  const words = loaded[language.value][key]
  return words && filled(words, values)
}

function filled(words: string, values?: Values): string {
  if (!values) return words
  return words.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name] ?? ''))
}
