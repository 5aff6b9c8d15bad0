<script setup lang="ts">
import { ArrowLeft, ArrowRight, Delete, VideoPause, VideoPlay } from '@element-plus/icons-vue'
import { computed, ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import type { Schema } from '../../api/types'
import EmptyState from '../../components/EmptyState.vue'
import IconButton from '../../components/IconButton.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import TranscriptView from '../../transcript/TranscriptView.vue'
import { t } from '../wording'
import EventDetails from './EventDetails.vue'
import EventList from './EventList.vue'
import MomentSummary from './MomentSummary.vue'
import { topicLabel } from './topics'
import { usePlayback } from './usePlayback'

const { threadId, events, erased } = defineProps<{ threadId: string; events: Schema<'AuditedEvent'>[]; erased: boolean }>()
const router = useRouter()
const asked = Number(useRoute().query.version)
const { version, playing, stood, seek, toggle } = usePlayback(threadId, events[asked - 1] ? asked : events.length, events.length, erased)
const event = computed(() => events[version.value - 1])
const transcript = ref<HTMLElement>()

watch(
  () => stood.value?.moment.version,
  (shown) => {
    transcript.value?.scrollTo({ top: transcript.value.scrollHeight })
    router.replace({ query: { version: shown } })
  },
  { flush: 'post' },
)
</script>

<template>
  <div v-if="event" class="player">
    <div class="card row controls">
      <IconButton :icon="playing ? VideoPause : VideoPlay" :label="t(playing ? 'pause' : 'play')" @click="toggle" />
      <IconButton :icon="ArrowLeft" :label="t('previousEvent')" @click="seek(version - 1)" />
      <IconButton :icon="ArrowRight" :label="t('nextEvent')" @click="seek(version + 1)" />
      <input
        class="grow"
        type="range"
        min="1"
        :max="events.length"
        :value="version"
        :aria-label="t('timeline')"
        :aria-valuetext="`${version} ${topicLabel(event.topic)}`"
        @input="seek(($event.target as HTMLInputElement).valueAsNumber)"
      />
      <span class="faint">{{ version }} / {{ events.length }}</span>
    </div>
    <div ref="transcript" class="card transcript" role="region" :aria-label="t('asItStood')" tabindex="0">
      <WhenLoaded v-slot="{ value }" :loaded="stood">
        <template v-if="value">
          <TranscriptView :messages="value.messages" />
          <p v-if="!value.messages.length" class="faint">{{ t('nothingSaid') }}</p>
          <MomentSummary :thread-id :moment="value.moment" />
        </template>
        <EmptyState v-else :icon="Delete" :title="t('threadErased')" :hint="t('threadErasedHint')" />
      </WhenLoaded>
    </div>
    <EventList :events :version @seek="seek" />
    <EventDetails :thread-id :event />
  </div>
</template>

<style scoped>
.player {
  display: grid;
  grid-template: auto minmax(0, 2fr) minmax(0, 3fr) / minmax(0, 3fr) minmax(0, 2fr);
  gap: 12px;
  height: max(520px, 100vh - 180px);
}
.controls {
  grid-column: 1 / -1;
  padding: 6px 16px 6px 8px;
  font-variant-numeric: tabular-nums;
}
input {
  accent-color: var(--accent);
}
.transcript {
  grid-row: span 2;
  overflow: auto;
}
@media (max-width: 1000px) {
  .player {
    grid-template: auto 55vh 180px auto / minmax(0, 1fr);
    height: auto;
  }
  .transcript {
    grid-row: auto;
  }
}
</style>
