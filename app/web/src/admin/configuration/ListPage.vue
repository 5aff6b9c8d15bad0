<script setup lang="ts">
import { Box, Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { everything, request, withQuery } from '../../api/client'
import { usePaged } from '../../api/loading'
import type { Page } from '../../api/types'
import { may } from '../../auth/session'
import EmptyState from '../../components/EmptyState.vue'
import PagedList from '../../components/PagedList.vue'
import DataTable from '../../consoles/DataTable.vue'
import AdminPage from '../AdminPage.vue'
import { t } from '../wording'
import { type Item, type Kind, nameOfItem, titleOf } from './kinds'
import { asTree } from './tree'

const { kind } = defineProps<{ kind: Kind }>()
const path = `/admin/${kind.name}`
const columns = kind.columns ?? []
const nameColumn = columns[0] ?? 'name'
const addable = may(kind.writes) && kind.common?.length !== 0

const list = usePaged<Item>(async (cursor) =>
  kind.parentField
    ? { items: asTree(await everything(path), kind.parentField), next: null }
    : request<Page<Item>>('get', withQuery(path, { cursor })),
)
</script>

<template>
  <AdminPage :name="kind.name" wide>
    <template #actions>
      <component :is="kind.action" v-if="kind.action" @changed="list.reload" />
      <ElButton v-if="addable" tag="a" :href="`#${path}/new`" type="primary" :icon="Plus">{{ t('add') }}</ElButton>
    </template>
    <PagedList :paged="list">
      <template #default="{ items }">
        <DataTable :label="titleOf(kind.name)" :rows="items" :columns :kind="kind.name">
          <template #[nameColumn]="{ row }">
            <span v-if="row.depth" class="faint" :style="{ marginLeft: `${Number(row.depth) * 20 - 16}px` }" aria-hidden="true">└ </span>
            <RouterLink :to="`${path}/${row.id}`">{{ nameOfItem(row) }}</RouterLink>
          </template>
          <template #actions="{ row }">
            <RouterLink v-if="addable" :to="`${path}/new?${kind.parentField}=${row.id}`">{{ t('addBelow') }}</RouterLink>
          </template>
        </DataTable>
      </template>
      <template #empty>
        <EmptyState class="card" :icon="Box" :title="t('noItems')" :hint="addable ? t('noItemsHint') : undefined" />
      </template>
    </PagedList>
    <component :is="kind.supplement" v-if="kind.supplement" />
  </AdminPage>
</template>
