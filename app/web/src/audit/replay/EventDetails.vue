<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import { addressOf, api, request } from '../../api/client'
import { useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import FieldList from '../../components/FieldList.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { nameOf } from '../../consoles/names'
import { dateTime } from '../../wording/formats'
import { t } from '../wording'
import { topicLabel, unversioned } from './topics'

const { threadId, event } = defineProps<{ threadId: string; event: Schema<'AuditedEvent'> }>()
const topic = computed(() => unversioned(event.topic))

/** The messages that an edit took from the transcript, or that a summary stands for. */
const displaced = useLoaded<{ text: string }[]>(async () => {
  const thread = `/audit/threads/${threadId}` as const
  if (event.data && topic.value === 'thread.rewound') return api.all(`${thread}/branches/${String(event.version)}`)
  if (!event.data || topic.value !== 'history.compacted') return []
  return (await request<Schema<'Compaction'>>('get', `${thread}/compactions/${event.version}`)).replaced
})
</script>

<template>
  <div class="card details" role="region" :aria-label="t('event')" tabindex="0">
    <div class="row wrap">
      <strong class="grow">{{ topicLabel(event.topic) }}</strong>
      <ElButton v-if="topic.startsWith('model.') && event.data?.call_id" tag="a" size="small" :href="`#/audit/calls/${event.data.call_id}`">
        {{ t('seeRequest') }}
      </ElButton>
      <ElButton
        v-if="event.data && ['file.uploaded', 'artifact.written'].includes(topic)"
        tag="a"
        size="small"
        :href="addressOf(`/audit/threads/${threadId}/events/${event.version}/file`)"
      >
        {{ t('download') }}
      </ElButton>
    </div>
    <p class="faint">{{ dateTime(event.recorded_at) }} · {{ event.actor_id ? nameOf(event.actor_id) : 'Lobster' }}</p>
    <WhenLoaded v-slot="{ value: messages }" :loaded="displaced">
      <details v-if="messages.length">
        <summary>{{ t('displaced', { count: messages.length }) }}</summary>
        <ul class="ruled"><li v-for="({ text }, index) in messages" :key="index" class="verbatim">{{ text }}</li></ul>
      </details>
    </WhenLoaded>
    <FieldList :fields="{ topic: event.topic, ...event.data, hash: event.hash }" />
  </div>
</template>

<style scoped>
.details {
  max-height: 100%;
  overflow: auto;
  font-size: 14px;
}
p, details {
  margin: 0 0 10px;
}
</style>
