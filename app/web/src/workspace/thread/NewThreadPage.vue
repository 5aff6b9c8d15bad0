<script setup lang="ts">
import { Service } from '@element-plus/icons-vue'
import { ElAlert, ElButton } from 'element-plus'
import { ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { refreshActivity } from '../../activity/activity'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import { may } from '../../auth/session'
import { explain } from '../../wording'
import AgentIcon from '../agents/AgentIcon.vue'
import type { Outgoing } from '../composer/draft'
import MessageComposer from '../composer/MessageComposer.vue'
import ModelChoice, { type Choice } from '../composer/ModelChoice.vue'
import { t } from '../wording'

const route = useRoute()
const router = useRouter()
const choice = ref<Choice>({ model_id: null, tier: null })
const composer = ref<InstanceType<typeof MessageComposer>>()
const models = useLoaded(() => api.all('/models'))
const agent = useLoaded(async () => {
  if (route.query.agent) return (await api.get(`/agents/${String(route.query.agent)}`)) as Schema<'ListedAgent'>
  return may('agent:read') ? (await api.get('/agents/default')).agent : null
})
const offered = useLoaded(async () => (may('agent:read') ? (await api.get('/agents', { limit: 4 })).items : []))

const settings = () => ({ ...choice.value, agent_id: agent.value?.id })
const create = async () => (await api.post('/threads', settings())).id

/** A thread that was made for an upload may have been made with other settings. */
async function send({ key, ...message }: Outgoing, threadId: string) {
  if (message.file_ids.length) await api.patch(`/threads/${threadId}`, settings())
  await api.post(`/threads/${threadId}/runs`, message, { 'idempotency-key': key })
  void refreshActivity()
  void router.push(`/threads/${threadId}`)
}
</script>

<template>
  <div class="start">
    <header>
      <AgentIcon v-if="agent.value" :agent="agent.value" />
      <h1>{{ agent.value?.name ?? t('welcome') }}</h1>
      <p>{{ agent.value?.description || t('welcomeHint') }}</p>
    </header>
    <ElAlert v-if="agent.error" type="error" :title="explain(agent.error)" :closable="false" />
    <ElAlert v-if="models.value?.length === 0" type="warning" :title="t('noModel')" :closable="false">
      <RouterLink v-if="may('model:write')" to="/admin">{{ t('addModel') }}</RouterLink>
      <template v-else>{{ t('askAdmin') }}</template>
    </ElAlert>
    <MessageComposer ref="composer" place="new" :thread="create" :send>
      <ModelChoice v-model="choice" />
    </MessageComposer>
    <div class="row wrap starters">
      <ElButton v-for="prompt in agent.value?.starter_prompts" :key="prompt" round @click="composer?.suggest(prompt)">
        <span class="clipped">{{ prompt }}</span>
      </ElButton>
      <template v-if="!agent.value">
        <ElButton v-for="{ id, name } in offered.value" :key="id" tag="a" :href="`#/?agent=${id}`" :icon="Service" round>
          <span class="clipped">{{ name }}</span>
        </ElButton>
      </template>
    </div>
  </div>
</template>

<style scoped>
.start {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 16px;
  max-width: 760px;
  margin: 0 auto;
  padding: 24vh 20px 20px;
}
header {
  display: grid;
  gap: 8px;
  justify-items: center;
  margin-bottom: 12px;
  text-align: center;
}
h1 {
  margin: 0;
  font: 500 clamp(24px, 5vw, 32px) / 1.3 var(--serif);
}
p {
  margin: 0;
  color: var(--faint);
}
.starters {
  justify-content: center;
}
.starters .clipped {
  max-width: min(70vw, 28em);
  line-height: 1.5;
}
</style>
