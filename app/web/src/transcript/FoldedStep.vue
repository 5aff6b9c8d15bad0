<script setup lang="ts">
import { ArrowRight } from '@element-plus/icons-vue'
import { type Component, ref } from 'vue'

defineProps<{ icon: Component; title: string; warning?: string }>()
const open = ref(false)
</script>

<template>
  <details @toggle="open = ($event.target as HTMLDetailsElement).open">
    <summary class="row">
      <component :is="icon" class="icon" aria-hidden="true" />
      <span class="clipped">{{ title }}</span>
      <span v-if="warning" class="warning">{{ warning }}</span>
      <ArrowRight class="icon arrow" aria-hidden="true" />
    </summary>
    <div v-if="open" class="content" tabindex="0"><slot /></div>
  </details>
</template>

<style scoped>
details {
  margin: 6px 0;
}
summary {
  width: fit-content;
  max-width: 100%;
  color: var(--faint);
  font-size: 14px;
}
summary:hover {
  color: var(--ink);
}
.warning {
  flex: none;
  padding: 0 8px;
  border-radius: 10px;
  background: var(--warn-wash);
  color: var(--warn);
  font-size: 12px;
}
.arrow {
  width: 11px;
}
[open] .arrow {
  transform: rotate(90deg);
}
.content {
  max-height: 360px;
  margin: 6px 0 10px 7px;
  padding-left: 16px;
  overflow-y: auto;
  border-left: 2px solid var(--line);
}
</style>
