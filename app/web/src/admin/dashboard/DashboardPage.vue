<script setup lang="ts">
import { ElRadioButton, ElRadioGroup } from 'element-plus'
import { defineAsyncComponent, ref } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import WhenLoaded from '../../components/WhenLoaded.vue'
import DataTable from '../../consoles/DataTable.vue'
import PageSection from '../../consoles/PageSection.vue'
import StatusTag from '../../consoles/StatusTag.vue'
import AdminPage from '../AdminPage.vue'
import { t } from '../wording'
import UsageCharts from './UsageCharts.vue'

const FirstRun = defineAsyncComponent(() => import('./FirstRun.vue'))

const period = ref(30)
const health = useLoaded(async () => (may('model:read') ? api.all('/admin/models/health') : null))
</script>

<template>
  <WhenLoaded v-slot="{ value: models }" :loaded="health">
    <FirstRun v-if="models?.length === 0 && may('model:write')" />
    <AdminPage v-else name="dashboard" wide>
      <template #actions>
        <ElRadioGroup v-model="period" :aria-label="t('period')">
          <ElRadioButton v-for="count in [7, 30, 90]" :key="count" :value="count">{{ t('days', { count }) }}</ElRadioButton>
        </ElRadioGroup>
      </template>
      <UsageCharts :period>
        <PageSection v-if="models?.length" :title="t('modelHealth')" :hint="t('modelHealthHint')">
          <DataTable :label="t('modelHealth')" :rows="models" :columns="['name', 'status', 'faults_in_a_row', 'in_flight', 'queue_length']">
            <template #name="{ row }"><RouterLink :to="`/admin/models/${row.id}`">{{ row.name }}</RouterLink></template>
            <template #status="{ row }"><StatusTag :status="row.enabled ? row.breaker : 'disabled'" field="breaker" /></template>
          </DataTable>
        </PageSection>
      </UsageCharts>
    </AdminPage>
  </WhenLoaded>
</template>
