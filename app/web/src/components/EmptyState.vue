<script setup lang="ts">
import type { Component } from 'vue'

defineProps<{ title: string; hint?: string; icon?: Component }>()
</script>

<template>
  <div class="empty">
    <component :is="icon" v-if="icon" class="emblem" aria-hidden="true" />
    <strong>{{ title }}</strong>
    <p v-if="hint" class="faint">{{ hint }}</p>
    <slot />
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  gap: 6px;
  justify-items: center;
  padding: 56px 20px;
  text-align: center;
}
.emblem {
  width: 52px;
  height: 52px;
  margin-bottom: 6px;
  padding: 14px;
  border-radius: 50%;
  background: var(--accent-wash);
  color: var(--accent);
}
p {
  max-width: 30em;
  margin: 0 0 8px;
  overflow-wrap: anywhere;
}
</style>
