import { ref, watchEffect } from 'vue'

export const THEMES = ['system', 'light', 'dark'] as const
export const theme = ref(THEMES.find((one) => one === localStorage.getItem('theme')) ?? 'system')

const system = matchMedia('(prefers-color-scheme: dark)')

function apply() {
  document.documentElement.classList.toggle('dark', theme.value === 'system' ? system.matches : theme.value === 'dark')
  localStorage.setItem('theme', theme.value)
}

system.addEventListener('change', apply)
watchEffect(apply)
