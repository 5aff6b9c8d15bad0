<script setup lang="ts">
import { CircleCheck, Clock, Position, Tickets } from '@element-plus/icons-vue'
import { computed } from 'vue'
import type { Schema } from '../../api/types'
import FoldedStep from '../../transcript/FoldedStep.vue'
import { t } from '../wording'

const ICONS = { done: CircleCheck, in_progress: Position, pending: Clock }

const { steps } = defineProps<{ steps: Schema<'Step'>[] }>()
const summary = computed(() => {
  const progress = t('plan', { done: steps.filter(({ status }) => status === 'done').length, all: steps.length })
  return [progress, steps.find(({ status }) => status !== 'done')?.text].filter(Boolean).join(' · ')
})
</script>

<template>
  <FoldedStep :icon="Tickets" :title="summary">
    <div v-for="(step, index) in steps" :key="index" class="row step" :class="step.status">
      <component :is="ICONS[step.status]" class="icon" role="img" :aria-label="t(`step.${step.status}`)" />
      {{ step.text }}
    </div>
  </FoldedStep>
</template>

<style scoped>
.step {
  font-size: 14px;
}
.done {
  color: var(--faint);
}
.in_progress .icon {
  color: var(--accent);
}
</style>
