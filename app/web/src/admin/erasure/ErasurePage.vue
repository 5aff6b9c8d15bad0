<script setup lang="ts">
import { ElButton, ElForm, ElFormItem, ElInput, ElRadioButton, ElRadioGroup } from 'element-plus'
import { computed, ref } from 'vue'
import { useRoute } from 'vue-router'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import type { Schema } from '../../api/types'
import { valueLabel } from '../../consoles/labels'
import PageSection from '../../consoles/PageSection.vue'
import { ERASURES } from '../../consoles/records'
import RecordsView from '../../consoles/RecordsView.vue'
import ReferencePicker from '../../consoles/ReferencePicker.vue'
import { itemsOf } from '../../consoles/references'
import AdminPage from '../AdminPage.vue'
import { t } from '../wording'
import ErasureOrder from './ErasureOrder.vue'
import ErasureReceipt from './ErasureReceipt.vue'

const SUBJECTS = ['thread', 'person', 'memory'] as const
const RECEIPTS = { ...ERASURES, filters: [], columns: [...ERASURES.columns, 'actions'] }

const { query } = useRoute()
const users = itemsOf('user')
const subject = ref(SUBJECTS.find((one) => query[one]) ?? 'thread')
const typed = ref(query[subject.value]?.toString())
const id = computed(() => typed.value?.match(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i)?.[0].toLowerCase())
const receipt = ref<Schema<'Receipt'>>()
const erasures = ref(0)

function erased(outcome: Schema<'Receipt'>) {
  receipt.value = outcome
  typed.value = undefined
  erasures.value++
}

const { run: showReceipt } = useAction(async (erasureId: unknown) => (receipt.value = await api.get(`/admin/erasures/${erasureId}`)))
</script>

<template>
  <AdminPage name="erasure" wide>
    <div class="card order">
      <ElForm label-position="top" @submit.prevent>
        <ElFormItem :label="t('whatToErase')">
          <ElRadioGroup v-model="subject" @change="typed = undefined">
            <ElRadioButton v-for="one in SUBJECTS" :key="one" :value="one">{{ valueLabel(one) }}</ElRadioButton>
          </ElRadioGroup>
        </ElFormItem>
        <ElFormItem v-if="subject === 'person'" :label="t('findPerson')"><ReferencePicker v-model="typed" :source="users" /></ElFormItem>
        <ElFormItem v-else :label="t('subjectId')"><ElInput v-model="typed" :placeholder="t('subjectIdHint')" /></ElFormItem>
      </ElForm>
      <ErasureOrder v-if="id" :id :key="id" :subject @erased="erased" />
    </div>
    <PageSection :title="t('receipts')">
      <RecordsView :key="erasures" path="/admin/erasures" :view="RECEIPTS" :label="t('receipts')" exportable>
        <template #actions="{ row }"><ElButton size="small" @click="showReceipt(row.id)">{{ t('receipt') }}</ElButton></template>
      </RecordsView>
    </PageSection>
    <ErasureReceipt v-if="receipt" :receipt @close="receipt = undefined" />
  </AdminPage>
</template>

<style scoped>
.order {
  max-width: 816px;
  padding: 22px;
}
</style>
