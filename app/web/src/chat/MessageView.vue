<script setup lang="ts">
import { computed } from 'vue'
import type { Message, ToolCall } from '../api/types'
import { t, wording } from '../i18n'
import { toHtml } from './markdown'

const props = defineProps<{ message: Message; results: Map<string, Message> }>()
const html = computed(() => toHtml(props.message.text))

function step(call: ToolCall): string {
  const what = [wording(`tool.${call.name}`) ?? call.name, call.arguments.name].filter(Boolean).join(' ')
  const result = props.results.get(call.id)
  if (!result) return `${what}…`
  return result.status === 'ok' ? what : `${t('tool.failed')}: ${what}`
}
</script>

<template>
  <article v-if="message.role === 'user'" class="user">{{ message.text }}</article>
  <article v-else-if="message.role === 'assistant'" class="assistant">
    <details v-if="message.reasoning.trim()" class="faint">
      <summary>{{ t('reasoning') }}</summary>
      <p>{{ message.reasoning.trim() }}</p>
    </details>
    <!-- eslint-disable-next-line vue/no-v-html -- `toHtml` escapes all HTML in its input -->
    <div class="markdown" v-html="html" />
    <details v-for="call in message.tool_calls" :key="call.id" class="faint">
      <summary>{{ step(call) }}</summary>
      <p>{{ results.get(call.id)?.text }}</p>
    </details>
    <p v-if="wording(`status.${message.status}`)" class="faint">{{ wording(`status.${message.status}`) }}</p>
  </article>
</template>

<style scoped>
article {
  margin: 14px 0;
  overflow-wrap: anywhere;
}
.user {
  width: fit-content;
  max-width: 85%;
  margin-left: auto;
  padding: 8px 14px;
  border-radius: 14px 14px 4px;
  background: var(--shelf);
  white-space: pre-wrap;
}
summary {
  cursor: pointer;
}
details p {
  margin: 4px 0 8px 4px;
  padding-left: 12px;
  border-left: 2px solid var(--line);
  white-space: pre-wrap;
}
.markdown :deep(:is(h1, h2, h3)) {
  font-size: 1.15em;
}
.markdown :deep(pre) {
  overflow-x: auto;
  padding: 12px;
  border-radius: 8px;
  background: var(--shelf);
}
.markdown :deep(table) {
  display: block;
  overflow-x: auto;
  border-collapse: collapse;
}
.markdown :deep(:is(th, td)) {
  padding: 4px 10px;
  border: 1px solid var(--line);
}
</style>
