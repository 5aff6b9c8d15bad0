<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { shallowRef } from 'vue'
import { addressOf, api } from '../api/client'
import type { Schema } from '../api/types'
import FormDialog from '../components/FormDialog.vue'
import DataTable from '../consoles/DataTable.vue'
import PageSection from '../consoles/PageSection.vue'
import { announce } from '../report'
import AdminPage from './AdminPage.vue'
import FileButton from './panels/FileButton.vue'
import { t } from './wording'

const chosen = shallowRef<{ file: Schema<'ConfigurationFile'>; rows: object[] }>()

async function take(upload: File) {
  try {
    const file: Schema<'ConfigurationFile'> = JSON.parse(await upload.text())
    chosen.value = { file, rows: file.items.map(({ kind, value }) => ({ kind, name: value.name ?? value.username })) }
  } catch {
    throw t('notAnExport')
  }
}

async function apply(file: Schema<'ConfigurationFile'>) {
  announce(t('configurationImported', await api.post('/admin/configuration/import', file)))
}
</script>

<template>
  <AdminPage name="transfer">
    <PageSection class="card" :title="t('export')" :hint="t('exportHint')">
      <ElButton tag="a" :href="addressOf('/admin/configuration/export')" :icon="Download">{{ t('download') }}</ElButton>
    </PageSection>
    <PageSection class="card" :title="t('import')" :hint="t('importHint')">
      <FileButton :label="t('chooseFile')" accept=".json" :take />
    </PageSection>
    <FormDialog v-if="chosen" :title="t('confirmImport')" :action="t('import')" :submit="apply.bind(null, chosen.file)" @close="chosen = undefined">
      <DataTable class="items" :label="t('import')" :rows="chosen.rows" :columns="['kind', 'name']" />
    </FormDialog>
  </AdminPage>
</template>

<style scoped>
.items {
  max-height: 50vh;
  margin-bottom: 12px;
}
</style>
