<script setup lang="ts">
import { ElRadioButton, ElRadioGroup } from 'element-plus'
import { ref } from 'vue'
import { api } from '../../api/client'
import { useLoaded, usePaged } from '../../api/loading'
import PagedList from '../../components/PagedList.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import DataTable from '../../consoles/DataTable.vue'
import { valueLabel } from '../../consoles/labels'
import PageSection from '../../consoles/PageSection.vue'
import { t } from '../wording'
import DayChart from './DayChart.vue'
import { daysUpTo, type Measure, MEASURES, written } from './figures'

const GROUPINGS = ['model', 'department', 'user', 'agent', 'day'] as const
const measures = Object.keys(MEASURES) as Measure[]

const { period } = defineProps<{ period: number }>()
const by = ref<(typeof GROUPINGS)[number]>('model')

// Days are the server's, which may be in another time zone than the browser.
async function lastDays(count: number) {
  return daysUpTo((await api.get('/admin/usage', { limit: 1 })).last_day, count)
}

const daily = useLoaded(async () => {
  const days = await lastDays(period)
  const { items, total } = await api.get('/admin/usage', { first_day: days[0], limit: 200 })
  return { total, days: days.map((day) => ({ day, figures: items.find(({ key }) => key === day) })) }
})

const groups = usePaged(async (cursor) => {
  const query = { by: by.value, first_day: daily.value?.days[0]?.day, cursor }
  return query.first_day ? api.get('/admin/usage', query) : { items: [], next: null }
})
</script>

<template>
  <WhenLoaded v-slot="{ value }" :loaded="daily">
    <div class="charts"><DayChart v-for="measure in measures" :key="measure" :measure v-bind="value" /></div>
    <slot />
    <PageSection :title="t('breakdown')">
      <template #actions>
        <ElRadioGroup v-model="by" size="small" :aria-label="t('breakdown')">
          <ElRadioButton v-for="one in GROUPINGS" :key="one" :value="one">{{ valueLabel(one, 'kind') }}</ElRadioButton>
        </ElRadioGroup>
      </template>
      <PagedList :paged="groups">
        <template #default="{ items }">
          <DataTable :label="t('breakdown')" :rows="items" :columns="['name', ...measures]">
            <template #name="{ row }">{{ row.name ?? (by === 'day' ? row.key : t(row.key ? 'removedItem' : 'noGroup')) }}</template>
            <template v-for="measure in measures" #[measure]="{ row }">{{ written(measure, row[measure]) }}</template>
          </DataTable>
        </template>
        <template #empty><p class="faint">{{ t('noUse') }}</p></template>
      </PagedList>
    </PageSection>
  </WhenLoaded>
</template>

<style scoped>
.charts {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(max(270px, 30%), 1fr));
  gap: 14px;
}
@media (max-width: 760px) {
  .charts {
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 10px;
  }
}
</style>
