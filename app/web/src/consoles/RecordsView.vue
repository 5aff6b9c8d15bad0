<script setup lang="ts">
import { Download, Search } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { BASE, withQuery } from '../api/client'
import EmptyState from '../components/EmptyState.vue'
import PagedList from '../components/PagedList.vue'
import CellValue from './CellValue.vue'
import DataTable from './DataTable.vue'
import { valueLabel } from './labels'
import RecordFilters from './RecordFilters.vue'
import { type Row, useRecords, type View } from './records'
import { t } from './wording'

/** Filters, a table and its CSV file. Slots go to the table. */
const { path, view } = defineProps<{ path: string; view: View; label: string; exportable?: boolean }>()
const slots = defineSlots<Record<string, (props: { row: Row }) => unknown>>()
const { rows, query } = useRecords(path, view.filters, 'newest_first')
</script>

<template>
  <RecordFilters v-if="view.filters.length" :filters="view.filters" :choices="view.choices" />
  <PagedList :paged="rows">
    <template #default="{ items }">
      <DataTable :label :rows="items" :columns="view.columns">
        <template #status="{ row }">
          <CellValue field="status" :value="row.status" />
          <div v-if="row.error_code" class="faint" :title="String(row.error_code)">{{ valueLabel(row.error_code) }}</div>
        </template>
        <template #resolution="{ row }"><CellValue field="resolution" :value="row.resolution ?? 'pending'" /></template>
        <template v-for="(_, name) in slots" #[name]="{ row }"><slot :name :row /></template>
      </DataTable>
      <ElButton v-if="exportable" tag="a" :href="BASE + withQuery(`${path}/export`, query())" :icon="Download" class="export">
        {{ t('exportCsv') }}
      </ElButton>
    </template>
    <template #empty><EmptyState class="card" :icon="Search" :title="t('noRecords')" :hint="view.filters.length ? t('noRecordsHint') : undefined" /></template>
  </PagedList>
</template>

<style scoped>
.export {
  margin: 12px 0;
}
</style>
