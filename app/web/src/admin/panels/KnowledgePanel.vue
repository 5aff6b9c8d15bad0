<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { onUnmounted } from 'vue'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import PageSection from '../../consoles/PageSection.vue'
import { dateTime } from '../../wording/formats'
import DocumentList from '../../workspace/knowledge/DocumentList.vue'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'

const POLL_MS = 2000

const { item } = defineProps<{ item: Item }>()
const editable = may('knowledge_base:write')
const sync = useLoaded(async () => (item.folder_url ? api.get(`/knowledge-bases/${item.id}/sync`) : null))
const { run: syncNow } = useAction(async () => (sync.value = await api.post(`/knowledge-bases/${item.id}/sync`)))

const polling = setInterval(() => sync.value?.requested && sync.reload(), POLL_MS)
onUnmounted(() => clearInterval(polling))
</script>

<template>
  <PageSection :title="t('documents')" :hint="sync.value?.ended_at ? t('lastSync', { at: dateTime(sync.value.ended_at) }) : undefined">
    <template #actions>
      <ElButton v-if="editable && item.folder_url" :loading="sync.value?.requested" @click="syncNow">{{ t('syncNow') }}</ElButton>
    </template>
    <ElAlert v-if="sync.value?.last?.failure" type="error" :title="sync.value.last.failure" :closable="false" />
    <DocumentList :key="`${sync.value?.ended_at}`" :base-id="item.id" :editable />
  </PageSection>
</template>
