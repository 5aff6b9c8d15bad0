import { ref, watchEffect } from 'vue'
import { Problem } from '../api/client'
import { en } from './en'
import { zh } from './zh'

const preferred = localStorage.getItem('language') ?? navigator.language
export const language = ref<'en' | 'zh'>(preferred.startsWith('zh') ? 'zh' : 'en')

watchEffect(() => (document.documentElement.lang = language.value === 'zh' ? 'zh-CN' : 'en'))

export function switchLanguage() {
  language.value = language.value === 'zh' ? 'en' : 'zh'
  localStorage.setItem('language', language.value)
}

/** For a key that is made from the server's vocabulary, and so may have no wording. */
export function wording(key: string): string | undefined {
  const words: Record<string, string> = language.value === 'zh' ? zh : en
  return words[key]
}

export function t(key: keyof typeof en): string {
  return wording(key) ?? key
}

export function explain(error: unknown): string {
  if (!(error instanceof Problem)) return String(error)
  return [wording(`error.${error.code}`), error.message].filter(Boolean).join(' ')
}
