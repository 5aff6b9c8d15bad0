<script setup lang="ts">
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction, useLoaded } from '../api/loading'
import type { Schema } from '../api/types'
import FormDialog from '../components/FormDialog.vue'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const account = useLoaded(() => api.get('/oa/account'))
const form = ref<Schema<'Login'>>()
const submit = () => api.put('/oa/account', form.value).then(account.reload)
const disconnect = useAction(() => api.delete('/oa/account').then(account.reload))
</script>

<template>
  <SettingRow
    v-if="account.value?.url"
    :title="t('documentSystem')"
    :hint="account.value.username ?? t('credential.unset')"
  >
    <ElButton v-if="account.value.username" text @click="disconnect.run">{{ t('disconnect') }}</ElButton>
    <ElButton @click="form = { url: account.value.url, username: account.value.username ?? '', password: '' }">{{
      t('connect')
    }}</ElButton>
    <FormDialog v-if="form" :title="t('documentSystem')" :submit @close="form = undefined">
      <p class="faint">{{ t('sentOnlyTo', { address: form.url }) }}</p>
      <ElFormItem :label="t('username')"><ElInput v-model="form.username" autocomplete="off" required /></ElFormItem>
      <ElFormItem :label="t('password')"
        ><ElInput v-model="form.password" type="password" autocomplete="new-password" required
      /></ElFormItem>
    </FormDialog>
  </SettingRow>
</template>
