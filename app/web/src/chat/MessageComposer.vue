<script setup lang="ts">
import { ElButton, ElInput } from 'element-plus'
import { ref, watch } from 'vue'
import { randomKey } from '../api/client'
import { t } from '../i18n'
import { report } from '../report'

const props = defineProps<{
  draftKey: string
  running: boolean
  send: (text: string, idempotencyKey: string) => Promise<void>
}>()
defineEmits<{ stop: [] }>()

const text = ref(sessionStorage.getItem(props.draftKey) ?? '')
const sending = ref(false)
let key = randomKey() // the same for each try of the same text, so a lost reply cannot double a message

watch(text, (typed) => {
  key = randomKey()
  sessionStorage.setItem(props.draftKey, typed)
})

async function submit() {
  const sent = text.value
  if (sending.value || props.running || !sent.trim()) return
  sending.value = true
  try {
    await props.send(sent, key)
    text.value = text.value.startsWith(sent) ? text.value.slice(sent.length) : text.value
    sessionStorage.removeItem(props.draftKey)
  } catch (error) {
    report(error)
  } finally {
    sending.value = false
  }
}

function onKey(event: Event) {
  if (!(event instanceof KeyboardEvent) || event.key !== 'Enter' || event.shiftKey) return
  if (event.isComposing || event.keyCode === 229) return // Enter that confirms an input method's candidate
  event.preventDefault()
  void submit()
}
</script>

<template>
  <form @submit.prevent="submit">
    <ElInput
      v-model="text"
      type="textarea"
      :autosize="{ minRows: 2, maxRows: 10 }"
      resize="none"
      :aria-label="t('message')"
      :placeholder="t('composerHint')"
      autofocus
      @keydown="onKey"
    />
    <ElButton v-if="running" @click="$emit('stop')">{{ t('stop') }}</ElButton>
    <ElButton v-else type="primary" native-type="submit" :disabled="!text.trim()" :loading="sending">
      {{ t('send') }}
    </ElButton>
  </form>
</template>

<style scoped>
form {
  display: flex;
  gap: 10px;
  align-items: flex-end;
}
</style>
