<script setup lang="ts">
import { dateTime } from '../../wording/formats'
import { t } from '../wording'

defineProps<{ kind: string; title: string; expiresAt?: string | null }>()
</script>

<template>
  <section class="card decision" :aria-label="kind">
    <header>
      <div class="row wrap">
        <span class="grow kind">{{ kind }}</span>
        <span v-if="expiresAt" class="faint">{{ t('expires', { time: dateTime(expiresAt) }) }}</span>
        <slot name="origin" />
      </div>
      <strong class="verbatim">{{ title }}</strong>
    </header>
    <slot />
  </section>
</template>

<style scoped>
.decision {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 12px;
  margin: 12px 0;
  border-color: var(--edge);
  box-shadow: var(--shadow);
}
.decision :deep(.row) {
  flex-wrap: wrap;
}
.decision :deep(.el-input) {
  flex: 1 1 220px;
}
@media (max-width: 760px) {
  .decision :deep(.el-input) {
    flex-basis: 100%; /* so that the buttons stay together */
  }
}
.kind {
  color: var(--accent);
  font-size: 13px;
  font-weight: 600;
}
</style>
