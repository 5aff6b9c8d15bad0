<script setup lang="ts">
import CopyButton from '../components/CopyButton.vue'
import { useTypeset } from './typeset'

const MAX_HIGHLIGHTED_CHARACTERS = 20_000

const { code, language } = defineProps<{ code: string; language: string }>()
const html = useTypeset(() => (language && code.length <= MAX_HIGHLIGHTED_CHARACTERS ? { code, language } : undefined))
</script>

<template>
  <div class="code">
    <div class="row">
      <span class="grow faint">{{ language }}</span>
      <CopyButton :text="code" />
    </div>
    <!-- eslint-disable-next-line vue/no-v-html -- the highlighter's own markup -->
    <pre tabindex="0"><code v-if="html" v-html="html" /><code v-else>{{ code }}</code></pre>
  </div>
</template>

<style scoped>
.code {
  margin: 12px 0;
  border: 1px solid var(--line);
  border-radius: 10px;
  background: var(--shelf);
}
.row {
  padding: 2px 4px 0 14px;
}
pre {
  margin: 0;
  padding: 0 14px 12px;
  overflow-x: auto;
}
:deep(:is(.hljs-keyword, .hljs-name, .hljs-selector-tag, .hljs-deletion)) {
  color: var(--accent);
}
:deep(:is(.hljs-string, .hljs-regexp, .hljs-addition)) {
  color: var(--good);
}
:deep(:is(.hljs-number, .hljs-literal, .hljs-built_in, .hljs-type)) {
  color: var(--warn);
}
:deep(:is(.hljs-title, .hljs-attr, .hljs-attribute, .hljs-section)) {
  color: var(--cool);
}
:deep(:is(.hljs-comment, .hljs-meta)) {
  color: var(--faint);
}
</style>
