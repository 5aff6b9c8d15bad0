import { ref, watchEffect } from 'vue'

/** Each in its own words. */
export const LANGUAGES = { zh: '中文', en: 'English' }
type Language = keyof typeof LANGUAGES

const preferred = localStorage.getItem('language') ?? navigator.language
export const language = ref<Language>(preferred.startsWith('zh') ? 'zh' : 'en')

watchEffect(() => (document.documentElement.lang = language.value === 'zh' ? 'zh-CN' : 'en'))

export function chooseLanguage(chosen: Language) {
  language.value = chosen
  localStorage.setItem('language', chosen)
}

// The person's other tabs follow.
addEventListener('storage', ({ key, newValue }) => {
  if (key === 'language') language.value = newValue === 'zh' ? 'zh' : 'en'
})
