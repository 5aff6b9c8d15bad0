<script setup lang="ts">
import FieldList from '../components/FieldList.vue'
import PageFrame from '../components/PageFrame.vue'
import { shortId, viewTitle } from '../consoles/labels'
import type { Row, View } from '../consoles/records'
import RecordsView from '../consoles/RecordsView.vue'
import StatusTag from '../consoles/StatusTag.vue'
import { wording } from '../wording/define'
import { actionLabel } from './actionLabel'
import { replayAt } from './addresses'
import { t } from './wording'

defineProps<{ view: View; exportable: boolean }>()

/** An entry of the audit log has details. A request has what was asked. */
const detailsOf = ({ details, prompt, arguments: values }: Row) => (details as Row | undefined) ?? { prompt, arguments: values }
</script>

<template>
  <PageFrame :title="viewTitle(view.name)" :hint="wording(`view.${view.name}.hint`)" wide>
    <RecordsView :path="`/audit/${view.name}`" :view :label="viewTitle(view.name)" :exportable>
      <template #thread_id="{ row }">
        <RouterLink :to="replayAt(row.thread_id, row.version)"><code>{{ shortId(String(row.thread_id)) }}</code></RouterLink>
      </template>
      <template #action="{ row }">
        {{ actionLabel(String(row.action)) }} <StatusTag v-if="row.flagged" status="flagged" />
        <div class="faint"><code>{{ row.action }}</code></div>
      </template>
      <template #details="{ row }">
        <details v-if="Object.keys(detailsOf(row)).length">
          <summary class="faint">{{ t('show') }}</summary>
          <FieldList :fields="detailsOf(row)" />
        </details>
      </template>
      <template #actions="{ row }"><RouterLink :to="`/audit/calls/${row.id}`">{{ t('request') }}</RouterLink></template>
    </RecordsView>
  </PageFrame>
</template>
