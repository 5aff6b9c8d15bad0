<script setup lang="ts">
import { Bottom } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { defineAsyncComponent, nextTick, provide, ref } from 'vue'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import ErrorState from '../../components/ErrorState.vue'
import IconButton from '../../components/IconButton.vue'
import LoadingState from '../../components/LoadingState.vue'
import { OPEN_CITATION } from '../../markdown/citations'
import { report } from '../../report'
import TranscriptView from '../../transcript/TranscriptView.vue'
import type { Outgoing } from '../composer/draft'
import MessageComposer from '../composer/MessageComposer.vue'
import ModelChoice, { type Choice } from '../composer/ModelChoice.vue'
import ArtifactChips from '../files/ArtifactChips.vue'
import RequestCard from '../requests/RequestCard.vue'
import { t } from '../wording'
import { provideThread } from './liveThread'
import MessageActions from './MessageActions.vue'
import PlanView from './PlanView.vue'
import RunStatus from './RunStatus.vue'
import ThreadHeader from './ThreadHeader.vue'
import { useStickyEnd } from './useStickyEnd'

const FilePanel = defineAsyncComponent(() => import('../files/FilePanel.vue'))
const CitationDialog = defineAsyncComponent(() => import('../knowledge/CitationDialog.vue'))

const { threadId } = defineProps<{ threadId: string }>()
const thread = provideThread(threadId)
const { conversation, details, requests, artifacts, earlier, ready, failure } = thread
const { scroller, stuck, toEnd } = useStickyEnd()
const panel = ref<{ fileId?: string }>()
const cited = ref<string>()
provide(OPEN_CITATION, (mark) => (cited.value = mark))

const showEarlier = useAction(async () => {
  const view = scroller.value as HTMLElement
  const fromEnd = view.scrollHeight - view.scrollTop
  await thread.loadEarlier()
  await nextTick()
  view.scrollTop = view.scrollHeight - fromEnd
})

/** A message that is sent at once after a choice of model must not overtake it. */
let choosing: Promise<unknown> = Promise.resolve()

async function send({ key, ...message }: Outgoing) {
  await choosing
  thread.started(await api.post(`/threads/${threadId}/runs`, message, { 'idempotency-key': key }))
  toEnd()
}

function choose(choice: Choice) {
  choosing = choosing.then(async () => (details.value = await api.patch(`/threads/${threadId}`, choice))).catch(report)
}
</script>

<template>
  <ErrorState v-if="failure" :error="failure" @retry="thread.load" />
  <div v-else class="thread">
    <div class="talk" :class="{ aside: panel }">
      <ThreadHeader :files-open="Boolean(panel)" @files="panel = panel ? undefined : {}" />
      <div ref="scroller" class="scroller" tabindex="0" role="region" :aria-label="t('conversation')">
        <div class="column">
          <LoadingState v-if="!ready" />
          <ElButton v-if="earlier" text :loading="showEarlier.busy.value" @click="showEarlier.run">{{
            t('earlier')
          }}</ElButton>
          <TranscriptView :messages="conversation.messages">
            <template #after="{ message }"><MessageActions :message /></template>
          </TranscriptView>
          <RequestCard v-for="request in requests.value" :key="request.id" :request @resolved="thread.started" />
          <RunStatus />
        </div>
      </div>
      <footer class="column">
        <IconButton v-if="!stuck" class="to-end" :icon="Bottom" :label="t('toEnd')" @click="toEnd" />
        <PlanView v-if="conversation.plan.length" :steps="conversation.plan" />
        <ArtifactChips :artifacts="artifacts.value ?? []" @open="panel = { fileId: $event }" />
        <MessageComposer
          :place="threadId"
          :running="conversation.running"
          :thread="async () => threadId"
          :send
          @stop="thread.stop().catch(report)"
        >
          <ModelChoice v-if="details.value" :model-value="details.value" @update:model-value="choose" />
        </MessageComposer>
      </footer>
    </div>
    <FilePanel v-if="panel" v-model="panel.fileId" @close="panel = undefined" />
    <CitationDialog v-if="cited" :mark="cited" @close="cited = undefined" />
  </div>
</template>

<style scoped>
.thread {
  display: flex;
  height: 100%;
}
.talk {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
}
.scroller {
  position: relative;
  flex: 1;
  overflow-y: auto;
  overflow-anchor: none; /* its adjustments would pass for the person scrolling up */
  outline-offset: -2px;
}
.column {
  position: relative;
  width: 100%;
  max-width: 800px;
  margin: 0 auto;
  padding: 0 20px 16px;
}
footer > .to-end {
  position: absolute;
  top: -44px;
  left: calc(50% - 16px);
  border: 1px solid var(--line);
  border-radius: 50%;
  background: var(--card);
  box-shadow: var(--shadow);
}
@media (max-width: 1100px) {
  .talk.aside {
    display: none;
  }
}
@media (max-width: 760px) {
  .column {
    padding: 0 12px 10px;
  }
}
</style>
