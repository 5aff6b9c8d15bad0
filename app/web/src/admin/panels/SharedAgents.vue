<script setup lang="ts">
import { ElButton } from 'element-plus'
import { api } from '../../api/client'
import { useAction, usePaged } from '../../api/loading'
import type { Schema } from '../../api/types'
import PagedList from '../../components/PagedList.vue'
import DataTable from '../../consoles/DataTable.vue'
import PageSection from '../../consoles/PageSection.vue'
import { confirmed } from '../../report'
import { t } from '../wording'

const agents = usePaged((cursor) => api.get('/admin/shared-agents', { cursor }))

const { run: withdraw } = useAction(async ({ id, name }: Schema<'ListedAgent'>) => {
  if (!(await confirmed(t('confirmWithdraw', { name }), t('withdraw')))) return
  await api.post(`/admin/shared-agents/${id}/withdraw`)
  await agents.reload()
})
</script>

<template>
  <PageSection :title="t('sharedAgents')">
    <PagedList :paged="agents">
      <template #default="{ items }">
        <DataTable :label="t('sharedAgents')" :rows="items" :columns="['name', 'description', 'owner_id', 'visibility', 'actions']">
          <template #actions="{ row }"><ElButton size="small" @click="withdraw(row)">{{ t('withdraw') }}</ElButton></template>
        </DataTable>
      </template>
      <template #empty><p class="faint">{{ t('noSharedAgents') }}</p></template>
    </PagedList>
  </PageSection>
</template>
