<script setup lang="ts">
import { ElAlert, ElButton, ElForm, ElFormItem, ElInput } from 'element-plus'
import { computed, reactive, ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api } from '../api/client'
import { explain, switchLanguage, t } from '../i18n'
import { restoreSession } from './session'

const props = defineProps<{ token?: string }>()
const route = useRoute()
const router = useRouter()
const form = reactive({ username: '', password: '' })
const setupNeeded = ref(Boolean(props.token))
const settingUp = computed(() => setupNeeded.value && Boolean(props.token))
const busy = ref(false)
const failure = ref<unknown>()

api<{ needed: boolean }>('GET', '/auth/setup').then(
  (setup) => (setupNeeded.value = setup.needed),
  (error) => (failure.value = error),
)

async function submit() {
  busy.value = true
  try {
    if (settingUp.value) await api('POST', '/auth/setup', { ...form, token: props.token })
    else await api('POST', '/auth/login', form)
    await restoreSession()
    await router.replace(String(route.query.next ?? '/'))
  } catch (error) {
    failure.value = error
  } finally {
    busy.value = false
  }
}
</script>

<template>
  <main>
    <h1><img src="/icon.svg" alt="" width="36" height="36" /> Lobster</h1>
    <p v-if="settingUp">{{ t('setUpHint') }}</p>
    <ElAlert v-else-if="setupNeeded" :title="t('setUpNeeded')" :closable="false" />
    <ElForm label-position="top" size="large" @submit.prevent="submit">
      <ElFormItem :label="t('username')">
        <ElInput v-model="form.username" autocomplete="username" autofocus required />
      </ElFormItem>
      <ElFormItem :label="t('password')">
        <ElInput
          v-model="form.password"
          type="password"
          :autocomplete="settingUp ? 'new-password' : 'current-password'"
          :placeholder="settingUp ? t('passwordRule') : ''"
          :minlength="settingUp ? 8 : undefined"
          required
        />
      </ElFormItem>
      <ElAlert v-if="failure" type="error" :title="explain(failure)" :closable="false" />
      <ElButton type="primary" native-type="submit" :loading="busy">{{ t(settingUp ? 'setUp' : 'signIn') }}</ElButton>
    </ElForm>
    <ElButton text @click="switchLanguage">{{ t('otherLanguage') }}</ElButton>
  </main>
</template>

<style scoped>
main {
  display: grid;
  gap: 16px;
  max-width: 380px;
  margin: 14vh auto 0;
  padding: 0 20px;
}
h1 {
  display: flex;
  gap: 12px;
  align-items: center;
  margin: 0;
}
form .el-button {
  width: 100%;
  margin-top: 12px;
}
</style>
