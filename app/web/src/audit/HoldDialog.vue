<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import FormDialog from '../components/FormDialog.vue'
import { fieldLabel } from '../consoles/labels'
import ReferencePicker from '../consoles/ReferencePicker.vue'
import { itemsOf } from '../consoles/references'
import { announce } from '../report'
import { t } from './wording'

/** Without a thread, it asks for a person. */
const { threadId } = defineProps<{ threadId?: string }>()
const users = itemsOf('user')
const person = ref<string>()
const reason = ref('')

async function submit() {
  const subject_id = threadId ?? person.value
  if (!subject_id) throw t('choosePerson')
  await api.post('/audit/holds', { subject: threadId ? 'thread' : 'person', subject_id, reason: reason.value })
  announce(t('holdPlaced'))
}
</script>

<template>
  <FormDialog :title="t(threadId ? 'holdThread' : 'holdPerson')" :action="t('placeHold')" :submit>
    <ElFormItem v-if="!threadId" :label="fieldLabel('user_id')"><ReferencePicker v-model="person" :source="users" /></ElFormItem>
    <ElFormItem :label="fieldLabel('reason')"><ElInput v-model="reason" type="textarea" maxlength="2000" required /></ElFormItem>
  </FormDialog>
</template>
