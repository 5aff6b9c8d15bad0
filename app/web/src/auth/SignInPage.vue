<script setup lang="ts">
import { ElAlert, ElButton, ElForm, ElFormItem, ElInput } from 'element-plus'
import { computed, reactive, ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { addressOf, api } from '../api/client'
import { Problem } from '../api/problem'
import type { Schema } from '../api/types'
import LanguageChoice from '../shell/LanguageChoice.vue'
import { explain, t } from '../wording'
import { restoreSession } from './session'

const props = defineProps<{ token?: string }>()
const route = useRoute()
const router = useRouter()
const form = reactive({ username: '', password: '' })
const setupNeeded = ref(Boolean(props.token))
const settingUp = computed(() => setupNeeded.value && Boolean(props.token))
const busy = ref(false)
const failure = ref<unknown>(route.query.error && new Problem(String(route.query.error), t('providerFailed')))
const providers = ref<Schema<'OfferedProvider'>[]>([])
const next = computed(() => (/^\/[\w/-]{0,200}$/.test(String(route.query.next)) ? String(route.query.next) : '/'))

// A directory needs no button: its people use the form.
api.all('/auth/providers').then(
  (all) => (providers.value = all.filter((provider) => provider.kind !== 'directory')),
  (error) => (failure.value = error),
)

api.get('/auth/setup').then(
  (setup) => (setupNeeded.value = setup.needed),
  (error) => (failure.value = error),
)

async function submit() {
  busy.value = true
  try {
    if (settingUp.value) await api.post('/auth/setup', { ...form, token: props.token ?? '' })
    else await api.post('/auth/login', form)
    await restoreSession()
    await router.replace(next.value)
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
    <ElButton
      v-for="provider in providers"
      :key="provider.id"
      tag="a"
      size="large"
      :href="addressOf(`/auth/providers/${provider.id}/start`, { next })"
    >
      {{ t('signInWith', provider) }}
    </ElButton>
    <LanguageChoice class="languages" />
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
  margin: 0 0 8px;
  font: 600 30px var(--serif);
}
main > .el-button {
  margin: 0;
  text-decoration: none;
}
form .el-button {
  width: 100%;
  margin-top: 12px;
}
.languages {
  justify-content: center;
  margin: 16px 0;
}
</style>
