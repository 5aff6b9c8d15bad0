<script setup lang="ts">
defineProps<{ agent: { name: string; icon: string } }>()
</script>

<template>
  <span aria-hidden="true">{{ agent.icon || [...agent.name][0] }}</span>
</template>

<style scoped>
span {
  display: grid;
  flex: none;
  place-content: center;
  width: 44px;
  height: 44px;
  overflow: hidden;
  border-radius: 12px;
  background: var(--accent-wash);
  color: var(--accent);
  font: 600 20px var(--serif);
}
</style>
