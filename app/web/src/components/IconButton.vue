<script setup lang="ts">
import type { Component } from 'vue'

defineProps<{ icon: Component; label: string; href?: string }>()
</script>

<template>
  <component
    :is="href ? 'a' : 'button'"
    :href
    :type="href ? undefined : 'button'"
    class="icon-button"
    :aria-label="label"
    :title="label"
  >
    <component :is="icon" class="icon" aria-hidden="true" />
  </component>
</template>

<style scoped>
.icon-button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  width: 32px;
  height: 32px;
  padding: 0;
  border: 0;
  border-radius: var(--radius);
  background: none;
  color: var(--faint);
  cursor: pointer;
}
.icon-button:hover {
  background: var(--hover);
  color: var(--ink);
}
.icon-button[aria-pressed='true'] {
  background: var(--accent-wash);
  color: var(--accent);
}
</style>
