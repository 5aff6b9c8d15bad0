<script setup lang="ts">
import { computed, onMounted, ref, watch } from 'vue'
import type { Schema } from '../../api/types'
import { t } from '../wording'
import { topicLabel } from './topics'

/** A thread may have tens of thousands of events. The slider reaches those that are further off. */
const NEAR = 100

const { events, version } = defineProps<{ events: Schema<'AuditedEvent'>[]; version: number }>()
defineEmits<{ seek: [version: number] }>()
const near = computed(() => events.slice(Math.max(0, version - NEAR), version + NEAR))
const list = ref<HTMLElement>()

function centre() {
  const current = list.value?.querySelector<HTMLElement>('[aria-current]')
  if (current) list.value?.scrollTo({ top: current.offsetTop - (list.value.clientHeight - current.clientHeight) / 2 })
}
onMounted(centre)
watch(() => version, centre, { flush: 'post' })

const timeOf = (moment: string) => new Date(moment).toLocaleTimeString([], { hourCycle: 'h23' })
</script>

<template>
  <ol ref="list" class="card" :aria-label="t('events')">
    <li v-for="event in near" :key="event.version">
      <button class="entry" :aria-current="event.version === version ? 'step' : undefined" @click="$emit('seek', event.version)">
        <span class="faint number">{{ event.version }}</span>
        <span class="grow clipped">{{ topicLabel(event.topic) }}</span>
        <time class="faint" :datetime="event.recorded_at">{{ timeOf(event.recorded_at) }}</time>
      </button>
    </li>
  </ol>
</template>

<style scoped>
ol {
  position: relative;
  margin: 0;
  padding: 6px;
  overflow: auto;
  font-variant-numeric: tabular-nums;
  list-style: none;
}
.entry {
  padding-block: 2px;
}
.number {
  min-width: 1.6em;
  text-align: end;
}
</style>
