<script setup lang="ts">
import { Key } from '@element-plus/icons-vue'
import { ElButton, ElFormItem } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction, useLoaded } from '../api/loading'
import { may } from '../auth/session'
import EmptyState from '../components/EmptyState.vue'
import FormDialog from '../components/FormDialog.vue'
import PageFrame from '../components/PageFrame.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import DataTable from '../consoles/DataTable.vue'
import { fieldLabel } from '../consoles/labels'
import { nameOf } from '../consoles/names'
import ReferencePicker from '../consoles/ReferencePicker.vue'
import { itemsOf, type Source } from '../consoles/references'
import { t } from './wording'

/** Consent for the id of the security settings lets the three-administrator mode end. */
const SECURITY_ID = '00000000-0000-4000-8000-0000000000a1'
const KINDS = ['user', 'role', 'directory', 'oidc_provider', 'feishu_provider']

const label = (id: string) => (id === SECURITY_ID ? t('endingTheMode') : nameOf(id))
const subjects: Source = {
  label,
  async find(text) {
    const found = await Promise.all(KINDS.map((kind) => itemsOf(kind).find(text)))
    return [...found.flat(), { value: SECURITY_ID, label: label(SECURITY_ID) }]
  },
}

const consents = useLoaded(() => api.all('/audit/consents'))
const giving = ref(false)
const subject = ref<string>()

async function give() {
  if (!subject.value) throw t('chooseSubject')
  await api.put(`/audit/consents/${subject.value}`)
  subject.value = undefined
  await consents.reload()
}
const { run: withdraw } = useAction((id: string) => api.delete(`/audit/consents/${id}`).then(consents.reload))
</script>

<template>
  <PageFrame :title="t('consents')" :hint="t('consentsHint')" wide>
    <template v-if="may('audit:consent')" #actions>
      <ElButton type="primary" @click="giving = true">{{ t('giveConsent') }}</ElButton>
    </template>
    <WhenLoaded :loaded="consents">
      <template #default="{ value }">
        <DataTable :label="t('consents')" :rows="value" :columns="['subject_id', 'until', 'actions']">
          <template #subject_id="{ row }">{{ label(row.subject_id) }}</template>
          <template #actions="{ row }">
            <ElButton v-if="may('audit:consent')" size="small" @click="withdraw(row.subject_id)">{{ t('withdraw') }}</ElButton>
          </template>
        </DataTable>
      </template>
      <template #empty><EmptyState class="card" :icon="Key" :title="t('noConsents')" /></template>
    </WhenLoaded>
    <FormDialog v-if="giving" :title="t('giveConsent')" :submit="give" @close="giving = false">
      <ElFormItem :label="fieldLabel('subject_id')"><ReferencePicker v-model="subject" :source="subjects" /></ElFormItem>
    </FormDialog>
  </PageFrame>
</template>
