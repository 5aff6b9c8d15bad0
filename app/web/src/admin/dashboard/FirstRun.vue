<script setup lang="ts">
import { ElAlert, ElButton, ElForm } from 'element-plus'
import { ref, shallowRef } from 'vue'
import { request } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { fieldsAt } from '../form/document'
import type { Values } from '../form/fields'
import ModelAssistant from '../panels/ModelAssistant.vue'
import ModelChecks from '../panels/ModelChecks.vue'
import { t } from '../wording'

const ASKED = ['protocol', 'base_url', 'api_key', 'model']

const fields = useLoaded(async () => {
  const all = await fieldsAt('/admin/models')
  return ASKED.flatMap((name) => all.filter((field) => field.name === name))
})
const draft = shallowRef<Values>({ protocol: 'openai' })
const checks = ref<Schema<'Check'>[]>([])
const connected = ref(false)

// A model that replies is kept, whatever else it lacks: its own page has the settings that mend the rest.
const { busy, run: connect } = useAction(async () => {
  checks.value = []
  checks.value = (await request<Schema<'Verdict'>>('post', '/admin/models/test', draft.value)).checks
  if (checks.value[0]?.status !== 'ok') return
  await request('post', '/admin/models', draft.value)
  connected.value = true
})
</script>

<template>
  <PageFrame :title="t('welcome')" :hint="t('welcomeHint')">
    <div v-if="connected" class="card">
      <ElAlert type="success" :title="t('connected', draft)" :closable="false" show-icon />
      <ModelChecks :checks />
      <div class="row wrap next">
        <ElButton tag="a" href="#/" type="primary">{{ t('askFirst') }}</ElButton>
        <ElButton tag="a" href="#/admin/models">{{ t('tuneModel') }}</ElButton>
        <ElButton tag="a" href="#/admin/users">{{ t('addPeople') }}</ElButton>
      </div>
    </div>
    <WhenLoaded v-else v-slot="{ value }" :loaded="fields">
      <ElForm class="card" label-position="top" @submit.prevent="connect">
        <ModelAssistant v-model="draft" kind="models" :fields="value" untested />
        <ModelChecks :checks />
        <div class="row wrap">
          <ElButton type="primary" native-type="submit" :loading="busy">{{ t('testAndSave') }}</ElButton>
          <ElButton tag="a" href="#/admin/models/new" text>{{ t('moreSettings') }}</ElButton>
        </div>
      </ElForm>
    </WhenLoaded>
  </PageFrame>
</template>

<style scoped>
.card {
  padding: 22px;
}
.next {
  margin-top: 20px;
}
</style>
