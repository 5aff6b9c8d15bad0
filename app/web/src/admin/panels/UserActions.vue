<script setup lang="ts">
import { ElAlert, ElButton, ElDialog } from 'element-plus'
import { ref } from 'vue'
import { api } from '../../api/client'
import { Problem } from '../../api/problem'
import type { Schema } from '../../api/types'
import { formOf } from '../../api/upload'
import { may } from '../../auth/session'
import DataTable from '../../consoles/DataTable.vue'
import ReferencePicker from '../../consoles/ReferencePicker.vue'
import { itemsOf } from '../../consoles/references'
import { explain } from '../../wording'
import { t } from '../wording'
import FileButton from './FileButton.vue'

const emit = defineEmits<{ changed: [] }>()
const users = itemsOf('user')
const open = ref(false)
const outcome = ref<Schema<'ImportedUsers'>>()

async function take(file: File) {
  outcome.value = await api.post('/admin/users/import', formOf('file', file))
  emit('changed')
}
</script>

<template>
  <div class="row wrap">
    <ReferencePicker class="find" :source="users" :placeholder="t('findPerson')" :aria-label="t('findPerson')" @update:model-value="$router.push(`/admin/users/${$event}`)" />
    <ElButton v-if="may('user:write')" @click="open = true">{{ t('import') }}</ElButton>
    <ElDialog v-model="open" :title="t('importUsers')" width="640" align-center append-to-body @closed="outcome = undefined">
      <div class="steps">
        <p>{{ t('importUsersHint') }}</p>
        <div><FileButton :label="t('chooseFile')" accept=".csv,.xlsx" :take /></div>
        <template v-if="outcome">
          <ElAlert :type="outcome.errors.length ? 'warning' : 'success'" :title="t('usersImported', { created: outcome.created, failed: outcome.errors.length })" :closable="false" />
          <p v-if="outcome.ignored_columns.length" class="faint">{{ t('ignoredColumns', { names: outcome.ignored_columns.join(', ') }) }}</p>
          <DataTable v-if="outcome.errors.length" :label="t('importUsers')" :rows="outcome.errors" :columns="['row', 'problem']">
            <template #problem="{ row }">{{ explain(new Problem(row.code, row.detail)) }}</template>
          </DataTable>
        </template>
      </div>
    </ElDialog>
  </div>
</template>

<style scoped>
.find {
  width: 200px;
}
.steps {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 14px;
}
p {
  margin: 0;
}
</style>
