<script setup lang="ts">
import { ArrowLeft } from '@element-plus/icons-vue'

defineProps<{ title: string; hint?: string; wide?: boolean; back?: { to: string; label: string } }>()
</script>

<template>
  <div class="page" :class="{ wide }">
    <RouterLink v-if="back" :to="back.to" class="row faint back"><ArrowLeft class="icon" aria-hidden="true" />{{ back.label }}</RouterLink>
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
.back {
  gap: 2px;
  width: fit-content;
  height: 24px;
  margin: -24px 0 0 -4px;
  text-decoration: none;
}
.back:hover {
  color: var(--ink);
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
    padding: 56px 16px 24px;
  }
  /* The strip that the menu's button stands on. */
  .page::before {
    content: '';
    position: fixed;
    inset: 0 0 auto;
    z-index: 4;
    height: 52px;
    background: var(--paper);
  }
  .back {
    position: fixed;
    top: 14px;
    left: 52px;
    z-index: 4;
    margin: 0;
  }
  .heading {
    flex-basis: 220px;
  }
  header {
    column-gap: 12px;
  }
}
</style>
