<script setup lang="ts">
import { may } from '../auth/session'
import LinkTabs from '../consoles/LinkTabs.vue'
import type { View } from '../consoles/records'
import RecordsView from '../consoles/RecordsView.vue'
import StatusTag from '../consoles/StatusTag.vue'
import { viewTitle } from '../consoles/labels'
import AdminPage from './AdminPage.vue'
import { t } from './wording'

defineProps<{ view: View; views: View[] }>()
</script>

<template>
  <AdminPage name="activity" wide>
    <LinkTabs :label="t('admin.activity')" :links="views.map(({ name }) => ({ to: `/admin/activity/${name}`, label: viewTitle(name) }))" />
    <RecordsView :path="`/admin/records/${view.name}`" :view :label="viewTitle(view.name)" exportable>
      <template v-if="view.name === 'threads'" #status="{ row }">
        <StatusTag :status="row.erased_at ? 'erased' : row.deleted ? 'deleted' : 'kept'" />
      </template>
      <template #actions="{ row }">
        <RouterLink v-if="may('thread:erase') && !row.erased_at" :to="`/admin/erasure?thread=${row.id}`">{{ t('eraseEllipsis') }}</RouterLink>
      </template>
    </RecordsView>
  </AdminPage>
</template>
