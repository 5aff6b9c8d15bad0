<script setup lang="ts">
import { api } from '../api/client'
import { useLoaded } from '../api/loading'
import PageFrame from '../components/PageFrame.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import { dateTime, number } from '../wording/formats'
import { t } from './wording'

const usage = useLoaded(() => api.get('/usage'))
</script>

<template>
  <PageFrame :title="t('usage')" :hint="t('usageHint')">
    <WhenLoaded v-slot="{ value }" :loaded="usage">
      <ul class="tiles">
        <li v-for="period in ['today', 'this_month'] as const" :key="period" class="card">
          <div class="faint">{{ t(period) }}</div>
          <span class="figure">{{ number(value[period].tokens) }}</span> <span class="faint">{{ t('tokens') }}</span>
          <div class="faint">
            {{ t('usageDetail', { runs: number(value[period].runs), calls: number(value[period].calls) }) }}
          </div>
        </li>
      </ul>
      <h2 class="section">{{ t('budgets') }}</h2>
      <p v-if="!value.budgets.length" class="faint">{{ t('noBudgets') }}</p>
      <ul v-else class="ruled">
        <li v-for="(budget, index) in value.budgets" :key="index">
          <div class="row wrap">
            <span class="grow"
              >{{ t(budget.department_id ? 'myDepartment' : 'scope.personal') }} ·
              {{ t(`period.${budget.period}`) }}</span
            >
            {{ number(budget.used) }} / {{ number(budget.limit) }}
          </div>
          <progress :value="budget.used" :max="budget.limit" :aria-label="t(`period.${budget.period}`)" />
          <div class="faint">{{ t('resets', { time: dateTime(budget.resets_at) }) }}</div>
        </li>
      </ul>
    </WhenLoaded>
  </PageFrame>
</template>

<style scoped>
.figure {
  font-size: 28px;
  font-weight: 600;
}
progress {
  width: 100%;
}
</style>
