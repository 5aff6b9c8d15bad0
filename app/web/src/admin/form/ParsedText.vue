<script setup lang="ts">
import { ElInput, type InputInstance } from 'element-plus'
import { ref } from 'vue'
import { t } from '../wording'

/** A list with an entry on each line, or JSON. The form cannot be sent while the text does not parse. */
const { format } = defineProps<{ format: 'lines' | 'json' }>()
const value = defineModel<unknown>()
const input = ref<InputInstance>()
const text = ref(format === 'json' ? JSON.stringify(value.value, null, 2) : (value.value as string[]).join('\n'))

function parse() {
  try {
    value.value = format === 'json' ? JSON.parse(text.value || '{}') : text.value.split('\n').map((line) => line.trim()).filter(Boolean)
    input.value?.textarea?.setCustomValidity('')
  } catch {
    input.value?.textarea?.setCustomValidity(t('notJson'))
  }
}
</script>

<template>
  <ElInput ref="input" v-model="text" type="textarea" :rows="3" :placeholder="format === 'lines' ? t('onePerLine') : ''" spellcheck="false" @input="parse" />
</template>
