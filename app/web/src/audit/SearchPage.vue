<script setup lang="ts">
import { Search } from '@element-plus/icons-vue'
import type { Schema } from '../api/types'
import EmptyState from '../components/EmptyState.vue'
import PagedList from '../components/PagedList.vue'
import PageFrame from '../components/PageFrame.vue'
import DataTable from '../consoles/DataTable.vue'
import { shortId, viewTitle } from '../consoles/labels'
import RecordFilters from '../consoles/RecordFilters.vue'
import { PERIOD, useRecords } from '../consoles/records'
import StatusTag from '../consoles/StatusTag.vue'
import { replayAt } from './addresses'
import { t } from './wording'

const FILTERS = ['q', 'user_id', 'agent_id', 'model_id', 'tool', 'outcome', ...PERIOD]
const OUTCOMES: Schema<'ExitReason'>[] = [
  'normal',
  'pending',
  'cancelled',
  'max_turns',
  'loop_detected',
  'no_progress',
  'malformed_response',
  'limit_reached',
  'interrupted',
  'error',
]

const { rows } = useRecords<Schema<'FoundThread'>>('/audit/threads', FILTERS)
</script>

<template>
  <PageFrame :title="viewTitle('threads')" :hint="t('searchHint')" wide>
    <RecordFilters :filters="FILTERS" :choices="{ outcome: OUTCOMES }" />
    <PagedList :paged="rows">
      <template #default="{ items }">
        <DataTable :label="viewTitle('threads')" :rows="items" :columns="['title', 'owner_id', 'agent_id', 'used_at']">
          <template #title="{ row }">
            <div class="row wrap">
              <RouterLink :to="replayAt(row.id, row.match?.version)">{{ row.title || shortId(row.id) }}</RouterLink>
              <StatusTag v-if="row.erased_at || row.deleted" :status="row.erased_at ? 'erased' : 'deleted'" />
            </div>
            <div v-if="row.match" class="faint">{{ row.match.snippet }}</div>
          </template>
        </DataTable>
      </template>
      <template #empty><EmptyState class="card" :icon="Search" :title="t('noRecords')" :hint="t('noRecordsHint')" /></template>
    </PagedList>
  </PageFrame>
</template>
