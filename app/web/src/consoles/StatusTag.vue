<script setup lang="ts">
import { valueLabel } from './labels'

defineProps<{ status: string; field?: string }>()

const TONES = {
  good: ['ok', 'up', 'matches', 'approved', 'answered', 'published', 'reviewed', 'closed', 'enabled', 'current', 'intact'],
  warn: ['warning', 'unknown', 'truncated', 'interrupted', 'changed', 'new', 'half_open', 'behind', 'held', 'flagged', 'write', 'batch_write'],
  bad: ['error', 'failed', 'down', 'damaged', 'rejected', 'open', 'destructive'],
}
const toneOf = (status: string) => Object.entries(TONES).find(([, statuses]) => statuses.includes(status))?.[0]
</script>

<template>
  <span class="tag" :class="toneOf(status)">{{ valueLabel(status, field) }}</span>
</template>

<style scoped>
.tag {
  display: inline-block;
  padding: 1px 9px;
  border-radius: 10px;
  background: var(--hover);
  color: var(--faint);
  font-size: 12px;
  font-weight: 500;
  white-space: nowrap;
}
.good {
  background: var(--good-wash);
  color: var(--good);
}
.warn {
  background: var(--warn-wash);
  color: var(--warn);
}
.bad {
  background: var(--bad-wash);
  color: var(--bad);
}
</style>
