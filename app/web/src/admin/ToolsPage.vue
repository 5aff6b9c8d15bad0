<script setup lang="ts">
import { ElSwitch } from 'element-plus'
import { api } from '../api/client'
import { useLoaded } from '../api/loading'
import type { Body, Schema } from '../api/types'
import { may } from '../auth/session'
import WhenLoaded from '../components/WhenLoaded.vue'
import DataTable from '../consoles/DataTable.vue'
import { toolTitle } from '../consoles/references'
import { report } from '../report'
import AdminPage from './AdminPage.vue'
import SandboxStatus from './panels/SandboxStatus.vue'
import { t } from './wording'

type Tool = Schema<'ListedTool'>

const tools = useLoaded(() => api.all('/admin/tools'))
const disabled = !may('tool:write')

function change({ name, version }: Tool, changes: Body<'patch', `/admin/tools/${string}`>) {
  api.patch(`/admin/tools/${name}`, { ...changes, version }).catch(report).then(tools.reload)
}

const policyOf = (tool: Tool) => `/admin/tool-policies/${tool.policy_id ?? `new?name=${tool.name}`}`
</script>

<template>
  <AdminPage name="tools" wide>
    <WhenLoaded v-slot="{ value }" :loaded="tools">
      <DataTable :label="t('admin.tools')" :rows="value" :columns="['tool', 'risk', 'enabled', 'approval', 'department_ids', 'actions']" kind="tools">
        <template #tool="{ row }">{{ toolTitle(row) }} <code class="faint">{{ row.name }}</code></template>
        <template #enabled="{ row }">
          <ElSwitch :model-value="row.enabled" size="small" :disabled :aria-label="t('toolEnabled', row)" @change="change(row, { enabled: !row.enabled })" />
        </template>
        <template #approval="{ row }">
          <ElSwitch
            :model-value="row.approval === 'always'"
            size="small"
            :disabled
            :aria-label="t('toolApproval', row)"
            @change="change(row, { approval: $event ? 'always' : 'never' })"
          />
        </template>
        <template #actions="{ row }"><RouterLink :to="policyOf(row)">{{ t('rules') }}</RouterLink></template>
      </DataTable>
    </WhenLoaded>
    <SandboxStatus />
  </AdminPage>
</template>
