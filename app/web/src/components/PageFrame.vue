<script setup lang="ts">
defineProps<{ title: string; hint?: string; wide?: boolean }>()
</script>

<template>
  <div class="page" :class="{ wide }">
    <header>
      <div class="heading">
        <h1>{{ title }}</h1>
        <p v-if="hint">{{ hint }}</p>
      </div>
      <div v-if="$slots.actions" class="row wrap"><slot name="actions" /></div>
    </header>
    <slot />
  </div>
</template>

<style scoped>
.page {
  max-width: 880px;
  margin: 0 auto;
  padding: 44px 32px;
}
.wide {
  max-width: 1280px;
}
header {
  display: flex;
  flex-wrap: wrap;
  gap: 12px 24px;
  align-items: flex-start;
  margin-bottom: 24px;
}
.heading {
  flex: 1 1 280px;
  min-width: 0;
}
h1 {
  margin: 0;
  font: 600 26px/1.3 var(--serif);
  overflow-wrap: anywhere;
}
p {
  margin: 6px 0 0;
  color: var(--faint);
  font-size: 14px;
}
@media (max-width: 760px) {
  .page {
    padding: 52px 16px 24px;
  }
}
</style>
