<script setup lang="ts">
import { Refresh } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { api } from '../api/client'
import { useLoaded } from '../api/loading'
import WhenLoaded from '../components/WhenLoaded.vue'
import DataTable from '../consoles/DataTable.vue'
import { valueLabel } from '../consoles/labels'
import AdminPage from './AdminPage.vue'
import { t } from './wording'

const projections = useLoaded(async () =>
  (await api.all('/admin/projections')).map((one) => ({
    ...one,
    status: one.failure ? 'failed' : one.position < one.head ? 'behind' : 'current',
  })),
)
</script>

<template>
  <AdminPage name="status" wide>
    <template #actions><ElButton :icon="Refresh" @click="projections.reload">{{ t('checkNow') }}</ElButton></template>
    <WhenLoaded v-slot="{ value }" :loaded="projections">
      <DataTable :label="t('admin.status')" :rows="value" :columns="['name', 'status', 'position', 'head', 'failure']">
        <template #name="{ row }">{{ valueLabel(row.name, 'projection') }}</template>
      </DataTable>
      <p class="faint">{{ t('rebuildHint') }}</p>
    </WhenLoaded>
  </AdminPage>
</template>
