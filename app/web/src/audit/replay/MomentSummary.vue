<script setup lang="ts">
import { Paperclip } from '@element-plus/icons-vue'
import { addressOf } from '../../api/client'
import type { Schema } from '../../api/types'
import StatusTag from '../../consoles/StatusTag.vue'
import { t } from '../wording'

/** What a thread held besides its messages. */
defineProps<{ threadId: string; moment: Schema<'Moment'> }>()
</script>

<template>
  <div class="summary">
    <div v-for="(step, index) in moment.plan" :key="index" class="row"><StatusTag :status="step.status" field="step" /> {{ step.text }}</div>
    <div v-for="file in [...moment.uploads, ...moment.artifacts]" :key="file.id" class="row">
      <Paperclip class="icon" aria-hidden="true" />
      <a :href="addressOf(`/audit/threads/${threadId}/events/${file.event}/file`)" class="clipped">{{ file.name }}</a>
      <span class="faint">{{ t('versionNumber', file) }}</span>
    </div>
    <div v-for="open in moment.open_requests" :key="open.call_id" class="row"><StatusTag status="pending" /> {{ open.prompt || open.tool }}</div>
    <div v-if="moment.active_run_id || moment.deleted"><StatusTag :status="moment.deleted ? 'deleted' : 'running'" /></div>
  </div>
</template>

<style scoped>
.summary {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
  margin-top: 16px;
  font-size: 14px;
}
</style>
