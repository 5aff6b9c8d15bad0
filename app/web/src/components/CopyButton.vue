<script setup lang="ts">
import { Check, CopyDocument } from '@element-plus/icons-vue'
import { ref } from 'vue'
import { t } from '../wording'
import IconButton from './IconButton.vue'

const { text } = defineProps<{ text: string }>()
const copied = ref(false)

// `navigator.clipboard` is missing on plain HTTP.
function copy() {
  function fill(event: ClipboardEvent) {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  document.addEventListener('copy', fill)
  copied.value = document.execCommand('copy')
  document.removeEventListener('copy', fill)
  setTimeout(() => (copied.value = false), 1500)
}
</script>

<template>
  <IconButton :icon="copied ? Check : CopyDocument" :label="t(copied ? 'copied' : 'copy')" @click="copy" />
</template>
