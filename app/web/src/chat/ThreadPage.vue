<script setup lang="ts">
import { ElAlert, ElButton, ElOption, ElSelect } from 'element-plus'
import { computed, ref, watch } from 'vue'
import { useRouter } from 'vue-router'
import { api, everything, Problem } from '../api/client'
import type { Model, Thread } from '../api/types'
import { may, me } from '../auth/session'
import { explain, t, wording } from '../i18n'
import { report } from '../report'
import ArtifactList from './ArtifactList.vue'
import MessageComposer from './MessageComposer.vue'
import MessageView from './MessageView.vue'
import { loadThreads } from './threads'
import { useStickyEnd } from './useStickyEnd'
import { useThread } from './useThread'

const props = defineProps<{ id?: string }>()
const router = useRouter()
const { thread, conversation, artifacts, earlier, connected, failure, loadEarlier } = useThread(props.id)
const results = computed(() => new Map(conversation.messages.filter((m) => m.role === 'tool').map((m) => [m.id, m])))
const notice = computed(() => {
  const { error, exitReason } = conversation
  if (failure.value) return explain(failure.value)
  return error ? explain(new Problem(error.code, error.message)) : wording(`exit.${exitReason}`)
})

const models = ref<Pick<Model, 'id' | 'name'>[]>()
const modelId = ref<string>()
if (may('user')) everything<Model>('/models').then((found) => (models.value = found), report)
watch([thread, models], () => (modelId.value = models.value?.find((m) => m.id === thread.value?.model_id)?.id))

const { scroller, toEnd } = useStickyEnd()
let threadId = props.id

async function chooseModel() {
  if (threadId) await api('PATCH', `/threads/${threadId}`, { model_id: modelId.value ?? null })
}

async function send(text: string, key: string) {
  threadId ??= (await api<Thread>('POST', '/threads', { model_id: modelId.value })).id
  await api('POST', `/threads/${threadId}/runs`, { text }, { 'idempotency-key': key })
  if (props.id) return toEnd()
  loadThreads().catch(report)
  await router.push(`/threads/${threadId}`)
}
</script>

<template>
  <main v-if="may('user')">
    <header>
      <h1>{{ thread?.title }}</h1>
      <ElSelect
        v-if="models && models.length > 1"
        v-model="modelId"
        :placeholder="t('defaultModel')"
        :aria-label="t('models')"
        clearable
        @change="chooseModel().catch(report)"
      >
        <ElOption v-for="model in models" :key="model.id" :value="model.id" :label="model.name" />
      </ElSelect>
    </header>
    <div ref="scroller" class="scroller">
      <div class="column">
        <div v-if="!id" class="welcome">
          <h2>{{ t('welcome') }}</h2>
          <p v-if="models?.length !== 0">{{ t('welcomeHint') }}</p>
          <p v-else>
            {{ t('noModel') }}
            <RouterLink v-if="may('admin')" to="/admin/models">{{ t('addModel') }}</RouterLink>
            <template v-else>{{ t('askAdmin') }}</template>
          </p>
        </div>
        <ElButton v-if="earlier" text @click="loadEarlier">{{ t('earlier') }}</ElButton>
        <MessageView v-for="message in conversation.messages" :key="message.id" :message :results />
        <ElAlert v-if="notice" type="error" :title="notice" :closable="false" />
        <p class="faint" role="status">{{ !connected ? t('reconnecting') : conversation.running ? t('working') : '' }}</p>
      </div>
    </div>
    <footer v-if="!failure" class="column">
      <ArtifactList :artifacts />
      <MessageComposer
        :draft-key="`draft ${me?.id} ${id}`"
        :running="conversation.running"
        :send
        @stop="api('POST', `/threads/${id}/cancel`).catch(report)"
      />
    </footer>
  </main>
  <main v-else>
    <p class="welcome">{{ t('noChatRole') }}</p>
  </main>
</template>

<style scoped>
main {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
}
header {
  display: flex;
  flex: none;
  gap: 16px;
  align-items: center;
  height: 52px;
  padding: 0 20px 0 52px;
}
h1 {
  flex: 1;
  overflow: hidden;
  font-size: 15px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.el-select {
  width: 180px;
}
.scroller {
  flex: 1;
  overflow-y: auto;
}
.column {
  width: 100%;
  max-width: 800px;
  margin: 0 auto;
  padding: 0 20px 16px;
}
.welcome {
  margin-top: 22vh;
  text-align: center;
}
</style>
