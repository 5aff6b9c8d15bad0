import { ref, watchEffect } from 'vue'

const preferred = localStorage.getItem('language') ?? navigator.language
export const language = ref<'en' | 'zh'>(preferred.startsWith('zh') ? 'zh' : 'en')

watchEffect(() => (document.documentElement.lang = language.value === 'zh' ? 'zh-CN' : 'en'))

export function switchLanguage() {
  language.value = language.value === 'zh' ? 'en' : 'zh'
  localStorage.setItem('language', language.value)
}

// The person's other tabs follow.
addEventListener('storage', ({ key, newValue }) => {
  if (key === 'language') language.value = newValue === 'zh' ? 'zh' : 'en'
})
