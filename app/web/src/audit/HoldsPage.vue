<script setup lang="ts">
import { Lock } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction } from '../api/loading'
import { may } from '../auth/session'
import PageFrame from '../components/PageFrame.vue'
import { nameOf } from '../consoles/names'
import type { View } from '../consoles/records'
import RecordsView from '../consoles/RecordsView.vue'
import StatusTag from '../consoles/StatusTag.vue'
import { confirmed } from '../report'
import { replayAt } from './addresses'
import HoldDialog from './HoldDialog.vue'
import { t } from './wording'

const HOLDS: View = { name: 'holds', columns: ['placed_at', 'subject', 'subject_id', 'reason', 'placed_by', 'status', 'actions'], filters: ['owner_id'] }

const placing = ref(false)
const changes = ref(0)

function closed() {
  placing.value = false
  changes.value++
}

const { run: release } = useAction(async (id: unknown) => {
  if (!(await confirmed(t('confirmRelease'), t('release')))) return
  await api.delete(`/audit/holds/${id}`)
  changes.value++
})
</script>

<template>
  <PageFrame :title="t('holds')" :hint="t('holdsHint')" wide>
    <template v-if="may('audit:hold')" #actions>
      <ElButton type="primary" :icon="Lock" @click="placing = true">{{ t('holdPerson') }}</ElButton>
    </template>
    <RecordsView :key="changes" path="/audit/holds" :view="HOLDS" :label="t('holds')" exportable>
      <template #subject_id="{ row }">
        <RouterLink :to="row.subject === 'thread' ? replayAt(row.subject_id) : `/audit?user_id=${row.subject_id}`">{{ nameOf(String(row.subject_id)) }}</RouterLink>
      </template>
      <template #status="{ row }"><StatusTag :status="row.in_force ? 'held' : 'released'" /></template>
      <template #actions="{ row }">
        <ElButton v-if="row.in_force && may('audit:hold')" size="small" @click="release(row.id)">{{ t('release') }}</ElButton>
      </template>
    </RecordsView>
    <HoldDialog v-if="placing" @close="closed" />
  </PageFrame>
</template>
