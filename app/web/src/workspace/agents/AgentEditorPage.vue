<script setup lang="ts">
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { Problem } from '../../api/problem'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'
import AgentForm, { type OwnAgent } from './AgentForm.vue'
import AgentHistory from './AgentHistory.vue'

const { agentId } = defineProps<{ agentId: string }>()
const agent = useLoaded(async () => {
  if (agentId === 'new') return null
  const found = await api.get(`/agents/${agentId}`)
  if ('system_prompt' in found) return found as OwnAgent
  throw new Problem('auth.forbidden', 'Only its owner can edit an agent.')
})
</script>

<template>
  <PageFrame :title="agent.value?.name ?? t('newAgent')">
    <WhenLoaded v-slot="{ value }" :loaded="agent">
      <div :key="value?.version ?? 0">
        <AgentForm :agent="value" />
        <AgentHistory v-if="value && value.version !== 1" :agent="value" @restored="agent.reload" />
      </div>
    </WhenLoaded>
  </PageFrame>
</template>
