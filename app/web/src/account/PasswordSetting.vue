<script setup lang="ts">
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import type { Schema } from '../api/types'
import { restoreSession } from '../auth/session'
import FormDialog from '../components/FormDialog.vue'
import { announce } from '../report'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const form = ref<Schema<'PasswordChange'>>()

async function submit() {
  await api.post('/auth/password', form.value)
  await restoreSession()
  announce(t('saved'))
}
</script>

<template>
  <SettingRow :title="t('password')" :hint="t('changePasswordHint')">
    <ElButton @click="form = { current_password: '', new_password: '' }">{{ t('changePassword') }}</ElButton>
    <FormDialog v-if="form" :title="t('changePassword')" :submit @close="form = undefined">
      <ElFormItem :label="t('currentPassword')">
        <ElInput v-model="form.current_password" type="password" autocomplete="current-password" required />
      </ElFormItem>
      <ElFormItem :label="t('newPassword')">
        <ElInput
          v-model="form.new_password"
          type="password"
          autocomplete="new-password"
          :placeholder="t('passwordRule')"
          :minlength="8"
          required
        />
      </ElFormItem>
    </FormDialog>
  </SettingRow>
</template>
