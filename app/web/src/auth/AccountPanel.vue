<script setup lang="ts">
import { ElAlert, ElButton, ElDialog, ElForm, ElFormItem, ElInput } from 'element-plus'
import { reactive, ref } from 'vue'
import { api } from '../api/client'
import { explain, language, t } from '../i18n'
import { me, restoreSession } from './session'

const open = ref(false)
const form = reactive({ current_password: '', new_password: '' })
const failure = ref<unknown>()

async function submit() {
  try {
    await api('POST', '/auth/password', form)
    await restoreSession()
    open.value = false
  } catch (error) {
    failure.value = error
  }
}

function clear() {
  form.current_password = form.new_password = ''
  failure.value = undefined
}
</script>

<template>
  <div v-if="me">
    <ElAlert
      v-if="me.password_reset_at"
      type="warning"
      :title="new Date(me.password_reset_at).toLocaleString(language)"
      :description="t('passwordWasReset')"
      :closable="false"
    />
    <div class="faint">{{ me.display_name ?? me.username }}</div>
    <ElButton v-if="me.signed_in_with === 'password'" link @click="open = true">{{ t('changePassword') }}</ElButton>
    <ElDialog v-model="open" :title="t('changePassword')" width="min(400px, 92vw)" append-to-body @closed="clear">
      <ElForm label-position="top" @submit.prevent="submit">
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
        <ElAlert v-if="failure" type="error" :title="explain(failure)" :closable="false" />
        <p class="faint">{{ t('changePasswordHint') }}</p>
        <ElButton type="primary" native-type="submit">{{ t('save') }}</ElButton>
      </ElForm>
    </ElDialog>
  </div>
</template>
