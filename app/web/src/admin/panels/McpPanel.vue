<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import FieldList from '../../components/FieldList.vue'
import TextDifference from '../../components/TextDifference.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import PageSection from '../../consoles/PageSection.vue'
import StatusTag from '../../consoles/StatusTag.vue'
import { dateTime } from '../../wording/formats'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'

const { item } = defineProps<{ item: Item }>()
const state = useLoaded(async () => ({
  health: await api.get(`/admin/mcp-servers/${item.id}/health`),
  tools: await api.all(`/admin/mcp-servers/${item.id}/tools`),
}))
const { busy, run: check } = useAction(() => api.post(`/admin/mcp-servers/${item.id}/check`).then(state.reload))
const { run: accept } = useAction((digest: string) =>
  api.post(`/admin/mcp-servers/${item.id}/review`, { digests: [digest] }).finally(state.reload),
)
const spelled = (definition: object) => JSON.stringify(definition, null, 2)
</script>

<template>
  <PageSection :title="t('mcpTools')" :hint="t('mcpToolsHint')">
    <template #actions>
      <ElButton v-if="may('mcp_server:write')" :loading="busy" @click="check">{{ t('checkNow') }}</ElButton>
    </template>
    <WhenLoaded v-slot="{ value: { health, tools } }" :loaded="state">
      <div class="row" role="status">
        <StatusTag :status="health.status" field="health" />
        <span v-if="health.checked_at" class="faint">{{ dateTime(health.checked_at) }}</span>
      </div>
      <ElAlert v-if="health.error" type="error" :title="health.error" :closable="false" />
      <ul class="ruled">
        <li v-for="tool in tools" :key="tool.name">
          <details :open="tool.status !== 'reviewed'">
            <summary><code>{{ tool.definition.name }}</code> <StatusTag :status="tool.status" /></summary>
            <TextDifference v-if="tool.reviewed_as" class="card" :before="spelled(tool.reviewed_as)" :after="spelled(tool.definition)" />
            <FieldList v-else class="card" :fields="tool.definition" />
            <ElButton v-if="tool.status !== 'reviewed' && may('mcp_server:write')" type="primary" @click="accept(tool.digest)">
              {{ t('acceptTool') }}
            </ElButton>
          </details>
        </li>
      </ul>
    </WhenLoaded>
  </PageSection>
</template>

<style scoped>
.el-alert, details > :not(summary) {
  margin-top: 10px;
}
</style>
