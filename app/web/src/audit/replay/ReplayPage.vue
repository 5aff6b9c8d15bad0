<script setup lang="ts">
import { Download, Lock } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { computed, ref } from 'vue'
import { addressOf, api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { nameOf } from '../../consoles/names'
import StatusTag from '../../consoles/StatusTag.vue'
import HoldDialog from '../HoldDialog.vue'
import { t } from '../wording'
import ThreadPlayer from './ThreadPlayer.vue'

const { id } = defineProps<{ id: string }>()
const holding = ref(false)
const events = useLoaded(() => api.all(`/audit/threads/${id}/events`))
const erased = computed(() => events.value?.[0]?.data === null)
const latest = useLoaded(async () => (events.value && !erased.value ? api.get(`/audit/threads/${id}`) : undefined))
const held = useLoaded(async () => {
  const owner_id = latest.value?.owner_id
  const holds = owner_id ? await api.all('/audit/holds', { owner_id, in_force: true } as object) : []
  return holds.some(({ subject_id }) => subject_id === id || subject_id === owner_id)
})

function closed() {
  holding.value = false
  held.reload()
}
</script>

<template>
  <PageFrame :title="latest.value?.title || t('replay')" :hint="latest.value ? `${nameOf(latest.value.owner_id)} · ${id}` : id" wide>
    <template v-if="events.value" #actions>
      <StatusTag v-if="held.value" status="held" />
      <ElButton v-else-if="!erased && may('audit:hold')" :icon="Lock" @click="holding = true">{{ t('placeHold') }}</ElButton>
      <ElButton tag="a" :href="addressOf(`/audit/threads/${id}/bundle`)" :icon="Download">{{ t('exportEvidence') }}</ElButton>
    </template>
    <WhenLoaded v-slot="{ value }" :loaded="events"><ThreadPlayer :thread-id="id" :events="value" :erased /></WhenLoaded>
    <HoldDialog v-if="holding" :thread-id="id" @close="closed" />
  </PageFrame>
</template>
